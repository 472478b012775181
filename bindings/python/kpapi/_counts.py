# SPDX-License-Identifier: BSD-3-Clause
"""The results of a measurement, by name."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from . import _abi
from ._library import Error, decode
from ._table import Layout, Table, make_frame

_MARKS = {"estimate": "~", "partial": ">"}
_LEGEND = {
    "estimate": "~ is an estimate: the event was counted for only a part of the time",
    "partial": "> lacks the counts of some threads or calls",
}


class NoValueError(Error, KeyError):
    """A result that was not asked for, or that could not be counted. The text says which."""


class Estimate(float):
    """A value that is not exact. It computes like a float, and prints with a mark."""

    coverage: float
    status: str

    def __new__(cls, value: float, coverage: float = 0, status: str = "estimate") -> Estimate:
        self = super().__new__(cls, value)
        self.coverage = coverage
        self.status = status
        return self

    def __repr__(self) -> str:
        return _MARKS[self.status] + super().__repr__()


class Detail(NamedTuple):
    """All that is known of one event's or metric's value."""

    name: str
    value: float  # an int for most events; NaN if it is missing
    unit: str
    coverage: float  # the share of the time for which it was counted
    status: str  # "exact", "estimate", "partial" or "missing"
    reason: str | None  # why it is missing


def detail_of(value: _abi.PAPIX_value_t) -> Detail:
    name, unit = decode(value.name), decode(value.unit)
    if value.reason is not None:
        return Detail(name, math.nan, unit, 0.0, "missing", decode(value.reason))
    flags, coverage = value.flags, value.coverage
    number = value.count if flags & _abi.PAPIX_VALUE_INTEGER else value.value
    if flags & _abi.PAPIX_VALUE_PARTIAL:
        return Detail(name, number, unit, coverage, "partial", None)
    return Detail(name, number, unit, coverage, "estimate" if coverage < 1 else "exact", None)


def format_value(detail: Detail) -> str:
    if detail.reason is not None:
        return "-"
    if isinstance(detail.value, int):
        text = f"{detail.value:,}"
    else:
        text = f"{detail.value:.3g}" if 0 < abs(detail.value) < 1 else f"{detail.value:,.2f}"
    return _MARKS.get(detail.status, "") + text


def explain(details: Iterable[Detail]) -> list[str]:
    """The notes below a table: what its marks mean, and why values are missing."""
    notes: dict[str, None] = {}
    for detail in details:
        if detail.reason is not None:
            notes[f"{detail.name} has no value: {detail.reason}"] = None
        elif detail.status in _LEGEND:
            notes[_LEGEND[detail.status]] = None
    return list(notes)


class Counts(Table, Mapping[str, float]):
    """A mapping from the names of events and metrics to their values.

    An exact value is an int or a float, and any other is an Estimate. A name that has no value is
    not among the keys, and looking it up raises NoValueError with the reason.
    """

    def __init__(self, details: dict[str, Detail], seconds: float) -> None:
        self._details = details
        self._seconds = seconds
        # While the block of count() runs, each look at its counts takes a new reading with this.
        self._read: Callable[[], Counts] | None = None

    @property
    def details(self) -> dict[str, Detail]:
        """The unit, coverage and status of every value, also of those that are missing."""
        return self._read().details if self._read else self._details

    @property
    def seconds(self) -> float:
        """The real time that the counts cover."""
        return self._read().seconds if self._read else self._seconds

    def __getitem__(self, name: str) -> float:
        details = self.details
        if name not in details:
            raise NoValueError(
                f"{name!r} was not counted; there are {', '.join(details)}", _abi.PAPI_ENOEVNT
            )
        detail = details[name]
        if detail.reason is not None:
            raise NoValueError(f"{name} has no value: {detail.reason}", _abi.PAPI_ECLOST)
        if detail.status == "exact":
            return detail.value
        return Estimate(detail.value, detail.coverage, detail.status)

    def __iter__(self) -> Iterator[str]:
        return (name for name, detail in self.details.items() if detail.reason is None)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def _layout(self) -> Layout:
        details = self.details.values()
        # Rounded down, because 100% means exact.
        rows = [
            [d.name, format_value(d), d.unit, f"{math.floor(d.coverage * 1000) / 10:.1f}%"]
            for d in details
        ]
        notes = [f"{self.seconds:.6f} s elapsed", *explain(details)]
        return Layout(["NAME", "VALUE", "UNIT", "COVERAGE"], rows, (1, 3), notes)

    def to_pandas(self) -> Any:
        """A pandas.DataFrame with the fields of Detail, indexed by name."""
        return make_frame(self.details.values(), Detail._fields).set_index("name")
