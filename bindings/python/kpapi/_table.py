# SPDX-License-Identifier: BSD-3-Clause
"""Showing results as a table in a terminal and in a notebook, and as a pandas frame."""

from __future__ import annotations

import html
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

Row = TypeVar("Row", bound=tuple[Any, ...])


class Layout(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    numeric: Sequence[int] = ()  # the columns that are aligned to the right
    notes: Sequence[str] = ()  # the lines below the table


def _printable(text: str) -> str:
    """Escape control characters and invalid bytes, so that a name cannot steer a terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def _width(text: str) -> int:
    wide = sum(unicodedata.east_asian_width(c) in "WF" for c in text)
    return len(text) + wide - sum(map(bool, map(unicodedata.combining, text)))


def make_frame(rows: Iterable[Sequence[Any]], columns: Sequence[str]) -> Any:
    import pandas

    return pandas.DataFrame(list(rows), columns=list(columns))


class Table(ABC):
    @abstractmethod
    def _layout(self) -> Layout: ...

    @abstractmethod
    def to_pandas(self) -> Any:
        """The contents as a pandas.DataFrame. Raises ImportError if pandas is not installed."""

    def __repr__(self) -> str:
        header, rows, numeric, notes = self._layout()
        cells = [[_printable(cell) for cell in row] for row in (header, *rows)]
        widths = [max(map(_width, column)) for column in zip(*cells)]

        def pad(column: int, cell: str) -> str:
            blanks = " " * (widths[column] - _width(cell))
            return blanks + cell if column in numeric else cell + blanks

        lines = ["  ".join(pad(*item) for item in enumerate(row)).rstrip() for row in cells]
        return "\n".join([*lines, "", *map(_printable, notes)] if notes else lines)

    def _repr_html_(self) -> str:
        header, rows, numeric, notes = self._layout()

        def line(tag: str, row: Sequence[str]) -> str:
            cells = (
                f'<{tag} style="text-align:{"right" if column in numeric else "left"};'
                f'white-space:pre-wrap">{html.escape(_printable(cell))}</{tag}>'
                for column, cell in enumerate(row)
            )
            return f"<tr>{''.join(cells)}</tr>"

        # Without these classes, Jupyter would typeset the text between two dollar signs.
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"<table><thead>{line('th', header)}</thead>"
            f"<tbody>{''.join(line('td', row) for row in rows)}</tbody></table>"
            f"{''.join(f'<p>{html.escape(_printable(note))}</p>' for note in notes)}</div>"
        )


class Listing(Table, list[Row]):
    """A list of named tuples that prints as a table."""

    def __init__(self, fields: Sequence[str], rows: Iterable[Row]) -> None:
        super().__init__(rows)
        self._fields = fields

    def _layout(self) -> Layout:
        shown = [i for i in range(len(self._fields)) if not i or any(row[i] for row in self)]
        return Layout(
            [self._fields[i].upper() for i in shown],
            [[row[i] or "" for i in shown] for row in self],
        )

    def to_pandas(self) -> Any:
        return make_frame(self, self._fields)
