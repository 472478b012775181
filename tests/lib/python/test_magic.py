# SPDX-License-Identifier: BSD-3-Clause
"""%%papi, in IPython's own shell."""

import pytest
from workloads import CLOCK, FAULTS, PAGES, about


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    module = pytest.importorskip("IPython.core.interactiveshell")
    shell = module.InteractiveShell.instance(ipython_dir=str(tmp_path_factory.mktemp("ipython")))
    shell.run_cell("%load_ext kpapi\nfrom workloads import fault").raise_error()
    return shell


def test_a_cell_is_counted_and_keeps_its_variables_and_value(shell, capsys):
    cell = f"%%papi -e {{{FAULTS},{CLOCK}}} -m cpus_used -o counts\nx: int = 6\nfault()\nx * 7"
    assert shell.run_cell(cell).result == 42 and shell.user_ns["__annotations__"]["x"] is int
    counts = shell.user_ns["counts"]
    assert about(counts[FAULTS], PAGES) and "cpus_used" in counts
    assert repr(counts) in capsys.readouterr().out


def test_a_cell_that_fails_keeps_its_counts(shell):
    result = shell.run_cell(f"%%papi {FAULTS} -o failed\nfault()\n1 / 0")
    assert isinstance(result.error_in_exec, ZeroDivisionError)
    assert about(shell.user_ns["failed"][FAULTS], PAGES)


@pytest.mark.parametrize(
    ("line", "text"),
    [("NO_SUCH", "cannot count NO_SUCH"), ("--wrong", "--wrong"), ("-o a.b", "a.b"), ("'", "quot")],
)
def test_a_bad_line_is_explained_before_the_cell_runs(shell, capsys, line, text):
    shell.run_cell(f"%%papi {line}\nhas_run = True")
    assert text in capsys.readouterr().err and "has_run" not in shell.user_ns
