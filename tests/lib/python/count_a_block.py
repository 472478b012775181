# SPDX-License-Identifier: BSD-3-Clause
"""Check that an installed package counts."""

import mmap

import kpapi

PAGES = 1000

memory = mmap.mmap(-1, PAGES * mmap.PAGESIZE)
memory.madvise(mmap.MADV_NOHUGEPAGE)
with kpapi.count("perf::PAGE-FAULTS") as counts:
    memory[:: mmap.PAGESIZE] = bytes(PAGES)
assert PAGES <= counts["perf::PAGE-FAULTS"] < PAGES + 100, counts
