# SPDX-License-Identifier: BSD-3-Clause
"""The cell magic %%papi for IPython and Jupyter."""

from __future__ import annotations

import ast
import shlex
import sys
from typing import Any

from ._library import Error
from ._meter import count


def _make_parser() -> Any:
    from IPython.core.magic_arguments import MagicArgumentParser

    parser = MagicArgumentParser(
        prog="%papi", description="Count what a cell does, in all threads of the process."
    )
    add = parser.add_argument
    add("events", nargs="*", help="events to count; by default those of papi stat")
    add("-e", "--event", action="append", default=[], help="more events")
    add("-m", "--metrics", action="append", default=[], help="metrics, or groups of them")
    add("-o", "--output", metavar="NAME", help="also store the counts in this variable")
    add("-k", "--kernel", action="store_true", help="count kernel mode too")
    add("-t", "--this-thread", action="store_true", help="count only the cell's own thread")
    return parser


def _compile(shell: Any, cell: str) -> tuple[Any, Any]:
    """The code of the cell's statements, and that of its last expression, whose value is shown."""
    source = shell.transform_cell(cell)
    name = shell.compile.cache(source)
    tree = shell.transform_ast(shell.compile.ast_parse(source, filename=name))
    last = ast.parse("None", mode="eval")
    if tree.body and isinstance(tree.body[-1], ast.Expr) and not source.rstrip().endswith(";"):
        last = ast.Expression(tree.body.pop().value)
    # The shell's compiler, unlike compile(), does not apply this file's __future__ imports.
    return shell.compile(tree, name, "exec"), shell.compile(last, name, "eval")


def load_ipython_extension(shell: Any) -> None:
    """Define %%papi. IPython calls this for "%load_ext kpapi"."""
    from IPython.core.error import UsageError
    from IPython.core.magic import no_var_expand
    from IPython.display import display

    parser = _make_parser()

    def papi(line: str, cell: str) -> Any:
        try:
            options = parser.parse_intermixed_args(shlex.split(line, comments=True))
        except ValueError as error:
            raise UsageError(str(error)) from None
        if options.output is not None and not options.output.isidentifier():
            raise UsageError(f"-o needs the name of a variable, not {options.output!r}")
        block = count(
            options.event,
            options.events,
            metrics=options.metrics,
            this_thread=options.this_thread,
            kernel=options.kernel,
        )
        # Compiling takes millions of instructions, which are not the cell's.
        statements, last = _compile(shell, cell)
        counts = None
        try:
            with block as counts:
                exec(statements, shell.user_global_ns, shell.user_ns)
                return eval(last, shell.user_global_ns, shell.user_ns)
        except Error as error:
            if counts is None:
                raise UsageError(str(error)) from None
            raise
        finally:
            # A long cell that fails or is interrupted keeps its counts.
            if counts is not None:
                if options.output:
                    shell.user_ns[options.output] = counts
                display(counts)

    papi.__doc__ = parser.format_help()
    # Braces make a group of events, so IPython must not take them for a variable.
    shell.register_magic_function(no_var_expand(papi), "cell")


def load_if_in_ipython() -> None:
    get_ipython = getattr(sys.modules.get("IPython"), "get_ipython", None)
    if get_ipython and get_ipython():
        load_ipython_extension(get_ipython())
