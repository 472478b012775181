# SPDX-License-Identifier: BSD-3-Clause
"""Count what a block, a function or a notebook cell does on the processor.

    with kpapi.count("PAPI_TOT_INS", metrics=["flops"]) as counts:
        a @ b
    print(counts)

events(), metrics() and components() say what this machine can count. The manual is
docs/python.md in kpapi's source.
"""

from . import regions
from ._catalog import Component, Event, Metric, components, events, metrics
from ._counts import Counts, Detail, Estimate, NoValueError
from ._library import Error
from ._magic import load_if_in_ipython, load_ipython_extension
from ._meter import EventSet, count
from ._samples import Sample, Samples, sample
from ._table import Listing
from .regions import region

__version__ = "0.1.0"

__all__ = [
    "Component",
    "Counts",
    "Detail",
    "Error",
    "Estimate",
    "Event",
    "EventSet",
    "Listing",
    "Metric",
    "NoValueError",
    "Sample",
    "Samples",
    "components",
    "count",
    "events",
    "load_ipython_extension",
    "metrics",
    "region",
    "regions",
    "sample",
]

load_if_in_ipython()
