# SPDX-License-Identifier: BSD-3-Clause
"""The fixtures, and the TAP that tests/run reads."""

import os
import subprocess
import sys
import textwrap

import pytest

printed = []


def print_tap(report):
    printed.append(report.nodeid)
    skip = f" # SKIP {report.longrepr[2]}" if report.skipped else ""
    print(f"{'not ok' if report.failed else 'ok'} - {report.nodeid}{skip}")
    if report.failed:
        print(textwrap.indent(f"{report.longreprtext}\n{report.capstderr}", "# "))


def pytest_collectreport(report):
    if not report.passed:
        print_tap(report)


def pytest_runtest_logreport(report):
    if report.when == "call" or not report.passed:
        print_tap(report)


def pytest_report_teststatus():
    """Print no dots of progress, which would come before a line's "ok"."""
    return "", "", ""


def pytest_sessionfinish():
    print(f"1..{len(printed)}")


@pytest.fixture
def program(tmp_path):
    """Run source in a new process and an empty folder, and return what it prints."""

    def run(source, *arguments, launcher=(), **variables):
        prelude = "import kpapi\nfrom workloads import *\n"
        (tmp_path / "program.py").write_text(prelude + textwrap.dedent(source))
        path = f"{os.environ['PYTHONPATH']}:{os.path.dirname(__file__)}"
        return subprocess.run(
            [*launcher, sys.executable, "program.py", *arguments],
            cwd=tmp_path,
            env={**os.environ, "PYTHONPATH": path, **variables},
            stdout=subprocess.PIPE,
            text=True,
            timeout=120,
            check=True,
        ).stdout

    return run
