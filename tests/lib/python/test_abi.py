# SPDX-License-Identifier: BSD-3-Clause
"""The package's copy of the constants and structs, against the installed headers."""

import ctypes
import subprocess
from pathlib import Path

from kpapi import _abi

OF_FIXED_SIZE = ("PAPI_event_info_t", "PAPI_inherit_option_t")


def claims():
    for name, thing in vars(_abi).items():
        if name.startswith("PAPI") and isinstance(thing, int):
            yield f"{name} == {thing}"
        elif name.startswith("PAPI"):
            # The others are the library's own, or are passed with their size, and so may grow.
            relation = "==" if name in OF_FIXED_SIZE else ">="
            yield f"sizeof({name}) {relation} {ctypes.sizeof(thing)}"
            for field, kind in thing._fields_:
                if not field.startswith("_"):
                    yield f"offsetof({name}, {field}) == {getattr(thing, field).offset}"
                    yield f"sizeof((({name} *)0)->{field}) == {ctypes.sizeof(kind)}"


def test_the_compiler_agrees():
    source = "".join(f'_Static_assert({claim}, "{claim}");\n' for claim in claims())
    include = Path(_abi.__file__).parents[4] / "include"
    command = ["cc", f"-I{include}", "-include", "papi_ext.h", "-fsyntax-only", "-xc", "-"]
    assert source.count("\n") > 100
    subprocess.run(command, input=source, text=True, check=True)
