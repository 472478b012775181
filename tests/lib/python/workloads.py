# SPDX-License-Identifier: BSD-3-Clause
"""Work whose counts are known."""

import ctypes
import mmap
import os

FAULTS = "perf::PAGE-FAULTS"
CLOCK = "perf::TASK-CLOCK"
PAGES = 4000

# Two instructions for each turn, one of them a branch. It releases the GIL.
spin = ctypes.CDLL(os.environ["SPIN"]).spin
spin.argtypes = [ctypes.c_ulong]


def fault(pages=PAGES):
    with mmap.mmap(-1, pages * mmap.PAGESIZE, flags=mmap.MAP_PRIVATE) as memory:
        memory.madvise(mmap.MADV_NOHUGEPAGE)
        memory[:: mmap.PAGESIZE] = bytes(pages)


def about(faults, pages):
    """The interpreter adds some faults of its own, and many in a forked child."""
    return pages <= faults < pages + PAGES // 4
