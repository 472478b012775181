# SPDX-License-Identifier: BSD-3-Clause
"""The costs of the Python package. Usage: python3 python.py [EVENT...]"""

import sys
import tempfile
import time
import timeit

import kpapi

EVENTS = sys.argv[1:] or ["PAPI_TOT_INS", "PAPI_TOT_CYC"]


def report(label, function, number):
    """Print the CPU time of a call, user and kernel, in the best of 15 rounds."""
    seconds = min(timeit.repeat(function, timer=time.thread_time, repeat=15, number=number))
    print(f"{label:<44} {seconds / number * 1e6:8.1f} us")


def empty_block():
    with kpapi.count(*EVENTS):
        pass


def empty_region():
    with kpapi.region("empty"):
        pass


report("an empty block of count()", empty_block, 50)
for this_thread in (False, True):
    with kpapi.EventSet(*EVENTS, this_thread=this_thread) as events:
        report(
            f"start() and stop(), this_thread={this_thread}",
            lambda: (events.start(), events.stop()),
            50,
        )
        events.start()
        report(f"read(), this_thread={this_thread}", events.read, 1000)
kpapi.regions.configure(*EVENTS, directory=tempfile.mkdtemp(), totals=True)
report("an empty block of region()", empty_region, 2000)
