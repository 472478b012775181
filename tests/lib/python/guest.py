# SPDX-License-Identifier: BSD-3-Clause
"""Exact hardware counts, in the guest spr. It prints TAP itself, as pytest starts slowly there."""

import os
import threading
import traceback

from workloads import spin

import kpapi

INSTRUCTIONS, BRANCHES = "PAPI_TOT_INS", "PAPI_BR_INS"
# Operations on four doubles at once, of which the interpreter has none.
PACKED = "FP_ARITH_INST_RETIRED:256B_PACKED_DOUBLE"
TURNS = 500_000


def check_loop(measure):
    """A longer loop must add just its turns. The interpreter's malloc() varies a little."""
    rounds = [(measure(1), measure(1 + TURNS)) for _ in range(3)]
    # Now and then the interpreter also rewrites its bytecode, which only adds to a count.
    short, long = (min(each, key=lambda counts: counts[INSTRUCTIONS]) for each in zip(*rounds))
    print(f"# {short[INSTRUCTIONS]} and {long[INSTRUCTIONS]} instructions")
    assert abs(long[INSTRUCTIONS] - short[INSTRUCTIONS] - 2 * TURNS) < 2000
    assert abs(long[BRANCHES] - short[BRANCHES] - TURNS) < 500


def a_block_counts_a_loop():
    def measure(turns):
        with kpapi.count(INSTRUCTIONS, BRANCHES) as counts:
            spin(turns)
        return counts

    check_loop(measure)


def a_set_of_one_thread_counts_a_loop():
    events = kpapi.EventSet(INSTRUCTIONS, BRANCHES, this_thread=True)

    def measure(turns):
        events.start()
        spin(turns)
        return events.stop()

    check_loop(measure)


def a_set_of_cpus_sees_another_thread():
    thread = threading.Thread(target=spin, args=[TURNS])
    with kpapi.count(BRANCHES, cpus=os.sched_getaffinity(0)) as counts:
        thread.start()
        thread.join()
    assert TURNS < counts[BRANCHES] < 1.5 * TURNS, counts


def too_many_events_give_estimates():
    events = [f"cpu/event=0xc4,name=branches{i}/" for i in range(12)]
    with kpapi.count(events) as counts:
        while not all(0.4 <= detail.coverage < 1 for detail in counts.details.values()):
            assert counts.seconds < 60, counts
            spin(TURNS // 10)
    assert len(counts) == 12 and all(type(each) is kpapi.Estimate for each in counts.values()), (
        counts
    )
    assert repr(counts).count("~") == 13, counts


def samples_are_one_for_each_period():
    with kpapi.sample(INSTRUCTIONS, TURNS // 10, precise=True) as samples:
        spin(TURNS)
    in_spin = [each for each in samples if each.library == os.environ["SPIN"]]
    assert len(in_spin) == 20 and all(each.exact for each in in_spin), samples


def a_product_of_numpy_is_counted_exactly_on_both_threads_of_blas():
    import numpy

    size = 96
    # A multiplication and an addition for each term, and one more to scale each result.
    operations = 2 * size**3 + size**2
    a = numpy.ones((size, size))
    a @ a
    kpapi.regions.configure(PACKED, directory="/tmp")
    with kpapi.count(PACKED, metrics="dp_flops") as counts, kpapi.region("product"):
        a @ a
    print("\n".join(f"# {line}" for line in repr(counts).splitlines()))
    assert 4 * counts[PACKED] == operations
    assert 4 * kpapi.regions.results()["product"][PACKED] == operations // 2
    assert abs(counts["dp_flops"] * 1e6 * counts.seconds / operations - 1) < 1e-4


TESTS = [
    a_block_counts_a_loop,
    a_set_of_one_thread_counts_a_loop,
    a_set_of_cpus_sees_another_thread,
    too_many_events_give_estimates,
    samples_are_one_for_each_period,
    a_product_of_numpy_is_counted_exactly_on_both_threads_of_blas,
]

# The host's choice of OpenBLAS's kernels may need instructions that the emulator lacks.
os.environ["OPENBLAS_CORETYPE"] = "Haswell"
print(f"1..{len(TESTS)}")
for test in TESTS:
    try:
        test()
        print(f"ok - {test.__name__}", flush=True)
    except Exception:
        print(f"not ok - {test.__name__}\n# " + traceback.format_exc().replace("\n", "\n# "))
