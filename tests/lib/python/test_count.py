# SPDX-License-Identifier: BSD-3-Clause
"""count() and event sets."""

import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from workloads import CLOCK, FAULTS, PAGES, about, fault, spin

import kpapi


def test_a_block_gives_values_by_name():
    with kpapi.count(FAULTS, CLOCK, metrics=["cpus_used"]) as counts:
        fault()
    fault()
    assert list(counts) == [FAULTS, CLOCK, "cpus_used"]
    assert type(counts[FAULTS]) is int and about(counts[FAULTS], PAGES)
    assert counts["cpus_used"] == pytest.approx(counts[CLOCK] / 1e9 / counts.seconds)
    assert counts.details[CLOCK][2:] == ("ns", 1, "exact", None)


@pytest.mark.parametrize(
    "names", [[FAULTS, CLOCK], f"\ufeff {FAULTS};\r\n'{CLOCK}',", f"{{{FAULTS},{CLOCK}}}"]
)
def test_names_may_come_in_lists(names):
    with kpapi.count(names) as counts:
        fault()
    assert list(counts) == [FAULTS, CLOCK] and about(counts[FAULTS], PAGES)


def test_without_names_there_are_defaults():
    with kpapi.count() as counts:
        fault()
    assert about(counts[FAULTS], PAGES) and counts["cpus_used"] > 0


def test_earlier_and_later_threads_are_counted_unless_refused():
    with ThreadPoolExecutor(1) as pool:
        pool.submit(fault).result()
        with kpapi.count(FAULTS) as process, kpapi.count(FAULTS, this_thread=True) as own:
            pool.submit(fault, 2 * PAGES).result()
            later = threading.Thread(target=fault, args=[4 * PAGES])
            later.start()
            later.join()
            fault()
    assert about(process[FAULTS], 7 * PAGES) and about(own[FAULTS], PAGES)


def test_the_threads_of_blas_are_counted():
    numpy = pytest.importorskip("numpy")
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("with one CPU, BLAS has no threads")
    a = numpy.ones((1000, 1000))
    a @ a
    with kpapi.count(CLOCK) as counts:
        process, thread = time.process_time(), time.thread_time()
        while time.process_time() - process < time.thread_time() - thread + 0.1:
            assert time.thread_time() - thread < 30, "BLAS has no other thread"
            a @ a
        process, thread = time.process_time() - process, time.thread_time() - thread
    assert counts[CLOCK] / 1e9 > max(0.9 * process, (process + thread) / 2)


def test_blocks_nest_and_can_be_read_inside():
    block = kpapi.count(FAULTS)
    with block as outer:
        fault()
        so_far = outer[FAULTS]
        with block as inner:
            fault()
    assert about(so_far, PAGES) and about(inner[FAULTS], PAGES) and about(outer[FAULTS], 2 * PAGES)


def test_a_block_that_fails_keeps_its_counts_and_no_descriptor():
    descriptors = os.listdir("/proc/self/fd")
    with pytest.raises(ZeroDivisionError), kpapi.count(FAULTS) as counts:
        fault()
        raise ZeroDivisionError
    assert about(counts[FAULTS], PAGES) and os.listdir("/proc/self/fd") == descriptors


def test_a_decorated_function_has_the_counts_of_its_latest_call():
    @kpapi.count(iter([FAULTS]))
    def work(rounds):
        fault()
        return work(rounds - 1) if rounds > 1 else "done"

    assert work(1) == "done" and about(work.counts[FAULTS], PAGES)
    assert work(3) == "done" and about(work.counts[FAULTS], 3 * PAGES)


@pytest.mark.parametrize("decorator", [kpapi.count(FAULTS), kpapi.region("name")])
def test_a_function_that_runs_later_is_refused(decorator):
    async def coroutine():
        pass

    for function in (coroutine, lambda: (yield)):
        with pytest.raises(TypeError, match="does not run its body"):
            decorator(function)


@pytest.mark.parametrize("this_thread", [False, True])
def test_a_set_starts_reads_and_stops_again_and_again(this_thread):
    with kpapi.EventSet(FAULTS, this_thread=this_thread) as events:
        for _ in range(2):
            events.start()
            fault()
            first = events.read()
            fault()
            second = events.read(reset=True)
            with pytest.raises(kpapi.Error, match="running already"):
                events.start()
            fault(3 * PAGES)
            assert about(events.stop()[FAULTS], 3 * PAGES)
            assert about(first[FAULTS], PAGES) and about(second[FAULTS], 2 * PAGES)
            fault()
        with pytest.raises(kpapi.Error, match="not running"):
            events.read()
    with pytest.raises(kpapi.Error, match="closed"):
        events.start()


def test_another_process_is_counted():
    source = "import workloads; input('ready\\n'); workloads.fault(); input('done\\n')"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen(
        [sys.executable, "-c", source], cwd=os.path.dirname(__file__), **pipes
    ) as child:
        child.stdout.readline()
        with kpapi.count(FAULTS, pid=child.pid) as counts:
            child.stdin.write(b"\n")
            child.stdout.readline()
            fault()
        child.stdin.write(b"\n")
    assert about(counts[FAULTS], PAGES)


def test_other_components_count_beside_the_cpu(tmp_path):
    with open(tmp_path / "file", "wb", 0) as file, kpapi.count("io:::wchar", FAULTS) as counts:
        file.write(bytes(12345))
        fault()
    assert counts["io:::wchar"] == 12345 and about(counts[FAULTS], PAGES)


def test_a_forked_child_leaves_the_block_and_counts_by_itself(program):
    printed = program("""
        with kpapi.count(FAULTS) as counts:
            if os.fork():
                os._exit(os.waitstatus_to_exitcode(os.wait()[1]))
        with kpapi.count(FAULTS) as own:
            fault()
        assert about(own[FAULTS], PAGES)
        try:
            counts[FAULTS]
        except kpapi.Error as error:
            print(error)
    """)
    assert "fork" in printed


@pytest.mark.parametrize(
    ("arguments", "kind", "text"),
    [
        ({"events": "NO_SUCH_EVENT"}, kpapi.Error, "cannot count NO_SUCH_EVENT: ."),
        ({"metrics": "no_such_metric"}, kpapi.Error, "no_such_metric"),
        ({"pid": 2**30}, kpapi.Error, "no process"),
        ({"pid": 2**32 + 1}, ValueError, "pid must be from"),
        ({"cpus": []}, ValueError, "empty"),
        ({"pid": 1, "this_thread": True}, ValueError, "exclude"),
        ({"events": f"{FAULTS}\0more"}, ValueError, "NUL"),
        ({"events": 0x80000032}, TypeError, "must be a str, not int"),
    ],
)
def test_bad_input_is_explained(arguments, kind, text):
    with pytest.raises(kind, match=text), kpapi.count(arguments.pop("events", FAULTS), **arguments):
        pass


def test_a_bad_metric_file_gives_a_warning(program, tmp_path):
    (tmp_path / "broken.json").write_text("{")
    source = """
        import warnings
        with warnings.catch_warnings(record=True) as caught:
            kpapi.EventSet(metrics="cpus_used")
        print(*(each.message for each in caught))
    """
    assert "broken.json" in program(source, PAPI_METRIC_DIR=".")


def test_samples_come_from_every_thread_and_name_the_function():
    def spin_for(seconds):
        while seconds > 0:
            before = time.thread_time()
            spin(2_000_000)
            # A stall of the machine passes for CPU time, but gives only one sample.
            seconds -= min(time.thread_time() - before, 0.005)
        return threading.get_native_id()

    with ThreadPoolExecutor(1) as earlier, ThreadPoolExecutor(1) as later:
        earlier.submit(spin_for, 0).result()
        with kpapi.sample(CLOCK, 1_000_000) as samples:
            tids = [pool.submit(spin_for, 0.1).result() for pool in (earlier, later)]
            tids.append(spin_for(0.1))
    for tid in tids:
        assert 50 <= sum(s.tid == tid and s.library == os.environ["SPIN"] for s in samples) <= 150
    assert not samples.lost and not samples.reason
    assert "spin" in repr(samples).splitlines()[1].split()[2]


def test_more_samples_than_a_queue_holds_are_all_there():
    with kpapi.sample(FAULTS, 1) as samples:
        for _ in range(40):
            fault(500)
            time.sleep(0.01)
    assert about(len(samples) + samples.lost, 20000) and len(samples) > 17000


def test_a_sampling_that_fails_leaves_no_thread():
    threads = threading.active_count()
    with pytest.raises(kpapi.Error, match="cannot sample io:::wchar: "), kpapi.sample("io:::wchar"):
        pass
    assert threading.active_count() == threads
