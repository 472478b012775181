# SPDX-License-Identifier: BSD-3-Clause
"""Exact hardware counts, in the guest spr. It prints TAP itself, as pytest starts slowly there."""

import os
import threading
import traceback

from workloads import spin

import kpapi

INSTRUCTIONS, BRANCHES = "PAPI_TOT_INS", "PAPI_BR_INS"
TURNS = 1_000_000


def added_by_turns(measure):
    """The counts that TURNS more turns add. The first rounds let the interpreter settle."""
    rounds = [[measure(turns) for turns in (TURNS // 100, TURNS // 100 + TURNS)] for _ in range(3)]
    print(f"# {[[counts[INSTRUCTIONS] for counts in pair] for pair in rounds]}")
    return [
        min(long[name] for _, long in rounds) - min(short[name] for short, _ in rounds)
        for name in (INSTRUCTIONS, BRANCHES)
    ]


def a_block_counts_exactly():
    def measure(turns):
        with kpapi.count(INSTRUCTIONS, BRANCHES) as counts:
            spin(turns)
        return counts

    assert added_by_turns(measure) == [2 * TURNS, TURNS]


def a_set_of_one_thread_counts_exactly():
    events = kpapi.EventSet(INSTRUCTIONS, BRANCHES, this_thread=True)

    def measure(turns):
        events.start()
        spin(turns)
        return events.stop()

    assert added_by_turns(measure) == [2 * TURNS, TURNS]


def a_set_of_cpus_sees_another_thread():
    thread = threading.Thread(target=spin, args=[TURNS])
    with kpapi.count(BRANCHES, cpus=os.sched_getaffinity(0)) as counts:
        thread.start()
        thread.join()
    assert TURNS < counts[BRANCHES] < 1.2 * TURNS, counts


def too_many_events_give_estimates():
    events = [f"cpu/event=0xc4,name=branches{i}/" for i in range(12)]
    with kpapi.count(events) as counts:
        while min(detail.coverage for detail in counts.details.values()) < 0.4:
            spin(2 * TURNS)
    assert len(counts) == 12 and all(type(each) is kpapi.Estimate for each in counts.values()), (
        counts
    )
    assert repr(counts).count("~") == 13, counts


def samples_are_one_for_each_period():
    with kpapi.sample(INSTRUCTIONS, TURNS // 10, precise=True) as samples:
        spin(TURNS)
    in_spin = [each for each in samples if each.library == os.environ["SPIN"]]
    assert len(in_spin) == 20 and all(each.exact for each in in_spin), samples


def numpy_does_two_operations_for_each_term_on_two_threads():
    import numpy

    size = 192
    a = numpy.ones((size, size))
    a @ a
    with kpapi.count("PAPI_FP_OPS", metrics=["flops"]) as counts:
        a @ a
    with kpapi.count("PAPI_FP_OPS", this_thread=True) as own:
        a @ a
    print("\n".join(f"# {line}" for line in f"{counts}\n{own}".splitlines()))
    # BLAS also scales each element of the result and adds it, once for each block of terms.
    assert 2 * size**3 <= counts["PAPI_FP_OPS"] <= 2 * size**3 + 4 * size**2
    assert own["PAPI_FP_OPS"] < 0.6 * counts["PAPI_FP_OPS"]
    assert abs(counts["flops"] * 1e6 * counts.seconds / counts["PAPI_FP_OPS"] - 1) < 1e-9


def regions_count_exactly():
    names = map("region {:02}".format, range(100))

    def measure(turns):
        name = next(names)
        with kpapi.region(name):
            spin(turns)
        return kpapi.regions.results()[name]

    kpapi.regions.configure(INSTRUCTIONS, BRANCHES, directory="/tmp")
    assert added_by_turns(measure) == [2 * TURNS, TURNS]


TESTS = [
    a_block_counts_exactly,
    a_set_of_one_thread_counts_exactly,
    a_set_of_cpus_sees_another_thread,
    too_many_events_give_estimates,
    samples_are_one_for_each_period,
    numpy_does_two_operations_for_each_term_on_two_threads,
    regions_count_exactly,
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
