# SPDX-License-Identifier: BSD-3-Clause
"""Regions. Each test is a program, because a process has one configuration and one report."""

import csv
import json
import subprocess

import pytest
from workloads import FAULTS, PAGES

MPIRUN = ["mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "-n", "2"]


@pytest.fixture
def reported(tmp_path):
    """The calls of a region and its faults in units of PAGES, as "papi report" gives them."""

    def read(name):
        assert [folder.name for folder in tmp_path.glob("papi_hl*")] == ["papi_hl_output"]
        text = subprocess.check_output(
            ["papi", "report", "--csv", tmp_path / "papi_hl_output"], text=True
        )
        rows = csv.DictReader(text.splitlines())
        rows = [row for row in rows if (row["region"], row["event"]) == (name, FAULTS)]
        return sum(int(r["calls"]) for r in rows), sum(int(r["value"]) // PAGES for r in rows)

    return read


def test_regions_are_read_back_and_reported(program, reported):
    printed = program("""
        kpapi.regions.configure(FAULTS, metrics="cpus_used")

        @kpapi.region("step")
        def step(pages):
            fault(pages)
            return pages

        assert not kpapi.regions.results()
        with kpapi.region("main"):
            assert step(PAGES) + step(pages=PAGES) == 2 * PAGES
            with kpapi.count(FAULTS) as counts:
                step(PAGES)
            early = kpapi.regions.results()
        with kpapi.region("日本\\n"):
            pass
        with kpapi.region("main"), kpapi.region("other"):
            fault()
        late = kpapi.regions.results()
        assert early["main"].calls == 0 and FAULTS not in early["main"]
        assert early["step"].calls == 3 and about(early["step"][FAULTS], 3 * PAGES)
        assert about(late["main"][FAULTS], 4 * PAGES) and about(counts[FAULTS], PAGES)
        assert late["main", "other"]["cpus_used"] > 0 and "step" in late
        print(late)
    """)
    names = [line[:8] for line in printed.splitlines()]
    assert names[:5] == ["REGION  ", "main    ", "  step  ", "  other ", "日本\\n    "]
    assert reported("main") == (2, 4)


def test_mistakes_raise_and_change_nothing(program, reported):
    program("""
        def fails(text, call, *arguments):
            try:
                call(*arguments)
            except (kpapi.Error, TypeError) as error:
                assert text in str(error), error
            else:
                assert False, text

        kpapi.regions.configure(FAULTS)
        fails("NO_SUCH_EVENT", kpapi.regions.configure, "NO_SUCH_EVENT")
        fails("needs a name", kpapi.region, fault)
        fails("must be a str", kpapi.region, 1)
        try:
            with kpapi.region("failed"):
                fault()
                raise ZeroDivisionError
        except ZeroDivisionError:
            kpapi.regions.configure(FAULTS)
        fails("fixed once", kpapi.regions.configure, CLOCK)
        fails("no region 'other'", kpapi.regions.results().__getitem__, "other")
        assert os.environ["PAPI_EVENTS"] == FAULTS
    """)
    assert reported("failed") == (1, 1)


def test_a_flush_outlasts_the_process(program, reported):
    program("""
        kpapi.regions.configure(FAULTS, journal=False)
        with kpapi.region("work"):
            fault()
        kpapi.regions.flush()
        os._exit(0)
    """)
    assert reported("work") == (1, 1)


def test_threads_have_their_own_regions(program, reported):
    source = """
        import threading
        work = kpapi.region("work")(fault)
        threads = [threading.Thread(target=work, args=[n * PAGES]) for n in (1, 2)]
        for step in (threading.Thread.start, threading.Thread.join):
            for thread in threads:
                step(thread)
        assert about(kpapi.regions.results()["work"][FAULTS], 3 * PAGES)
        apart = kpapi.regions.results(by_thread=True)
        assert sorted(each[FAULTS] // PAGES for each in apart) == [1, 2]
    """
    program(source, PAPI_EVENTS=FAULTS)
    assert reported("work") == (2, 3)


def test_a_busy_thread_adds_no_wait_for_the_gil(program):
    program("""
        import sys, threading
        def busy():
            while True:
                pass
        with kpapi.region("first"):
            sys.setswitchinterval(0.2)
        threading.Thread(target=busy, daemon=True).start()
        for _ in range(20000):
            with kpapi.region("empty"):
                pass
        assert kpapi.regions.results()["empty"].seconds < 2
    """)


WORKERS = """
    import multiprocessing, sys, threading, time

    @kpapi.region("work")
    def work(_=None):
        fault()

    def work_late():
        threading.Timer(0.1, work).start()

    def run_workers(method, *targets):
        workers = [multiprocessing.get_context(method).Process(target=t) for t in targets]
        for worker in workers:
            worker.start()
            worker.join()
            assert worker.exitcode == 0
"""


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_workers_join_the_run_of_a_parent_without_regions(program, reported, tmp_path, method):
    source = """
    if __name__ == "__main__":
        kpapi.regions.configure(FAULTS)
        run_workers(sys.argv[1], work, work_late)
        with multiprocessing.get_context(sys.argv[1]).Pool(2) as pool:
            pool.map(work, range(3))
        work()
    """
    program(WORKERS + source, method)
    assert reported("work") == (6, 6)
    assert not list(tmp_path.glob("*/*.journal"))


def test_workers_of_workers_join_the_run_and_the_next_program_does_not(program, reported, tmp_path):
    source = """
    run_workers("fork", lambda: run_workers("fork", work), work)
    """
    program(WORKERS + source, PAPI_EVENTS=FAULTS)
    assert reported("work") == (2, 2)
    program(WORKERS + source, PAPI_EVENTS=FAULTS)
    assert [len(list(folder.iterdir())) for folder in tmp_path.glob("papi_hl*")] == [2, 2]


def test_mpi_ranks_and_their_workers_are_one_run(program, reported, tmp_path):
    pytest.importorskip("mpi4py")
    source = """
    if __name__ == "__main__":
        from mpi4py import MPI
        kpapi.regions.configure(FAULTS)
        run_workers("spawn", work)
        with kpapi.region("rank"):
            fault((MPI.COMM_WORLD.rank + 1) * PAGES)
    """
    program(WORKERS + source, launcher=MPIRUN)
    assert reported("rank") == (2, 3) and reported("work") == (2, 2)
    headers = [json.loads(path.read_text())["kpapi"] for path in tmp_path.glob("*/*.json")]
    assert sorted(header.get("rank", "none") for header in headers) == ["0", "1", "none", "none"]
