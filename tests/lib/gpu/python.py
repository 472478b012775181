# SPDX-License-Identifier: BSD-3-Clause
"""The Python package on the stand-ins for NVIDIA's libraries, for tools.sh."""

import ctypes
import os
from pathlib import Path

import kpapi

BLOCKS = "cuda:::sm__ctas_launched.sum"

cuda = ctypes.CDLL(os.environ["PAPI_CUDA_DRIVER"])
context, module, kernel = (ctypes.c_void_p() for _ in range(3))
assert not cuda.cuInit(0) and not cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0)
assert not cuda.cuCtxPushCurrent_v2(context)
assert not cuda.cuModuleLoadData(ctypes.byref(module), b".entry multiply_add")
assert not cuda.cuModuleGetFunction(ctypes.byref(kernel), module, b"multiply_add")


def launch(blocks):
    arguments = (ctypes.c_uint(1), ctypes.c_float(0), ctypes.c_ulonglong(0))
    pointers = (ctypes.c_void_p * 3)(*map(ctypes.addressof, arguments))
    assert not cuda.cuLaunchKernel(kernel, blocks, 1, 1, 128, 1, 1, 0, None, pointers, None)


assert kpapi.events("temperature", component="nvml")
energy = Path(os.environ["STAND_IN_ENERGY"])
energy.write_text("1000\n")
with kpapi.count(BLOCKS, metrics="nvidia_energy") as counts:
    launch(8)
    energy.write_text("3500\n")

kpapi.regions.configure(BLOCKS)
with kpapi.region("kernel"):
    launch(4)
kpapi.regions.stop()
in_region = kpapi.regions.results()["kernel"][BLOCKS]
print(f"blocks {counts[BLOCKS]}, energy {counts['nvidia_energy']}, in a region {in_region}")
