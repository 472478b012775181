# SPDX-License-Identifier: BSD-3-Clause
"""How results print and convert, and the lists of events and metrics."""

import json
import math
import pickle
import subprocess

import pytest
from workloads import FAULTS, PAGES, about, fault

import kpapi

# Software events are always exact. guest.py has real estimates.
DETAILS = [
    kpapi.Detail("exact", 1234567, "ns", 1.0, "exact", None),
    kpapi.Detail("scaled", 2000, "", 0.99999, "estimate", None),
    kpapi.Detail("<b>\x1b", math.nan, "", 0.0, "missing", "the sensor is gone"),
]
COUNTS = kpapi.Counts({detail.name: detail for detail in DETAILS}, 0.5)


def test_an_estimate_shows_as_one():
    assert COUNTS["scaled"] == 2000 and str(COUNTS["scaled"]) == "~2000.0"
    assert str(COUNTS).splitlines()[:4] == [
        "NAME         VALUE  UNIT  COVERAGE",
        "exact    1,234,567  ns      100.0%",
        "scaled      ~2,000           99.9%",
        "<b>\\x1b          -            0.0%",
    ]
    assert "~2,000" in COUNTS._repr_html_()


def test_a_missing_value_raises_with_its_reason():
    assert dict(COUNTS) == {"exact": 1234567, "scaled": 2000} and COUNTS.get("<b>\x1b") is None
    with pytest.raises(kpapi.Error, match="the sensor is gone"):
        COUNTS["<b>\x1b"]
    with pytest.raises(KeyError, match="there are exact, scaled"):
        COUNTS["other"]


def test_names_stay_text_in_a_notebook():
    page = COUNTS._repr_html_()
    assert "<b>" not in page and page.count("&lt;b&gt;") == 2


def test_results_and_errors_can_come_back_from_a_worker():
    with kpapi.count(FAULTS) as counts:
        fault()
    sent = (counts, COUNTS["scaled"], kpapi.Error("why", -7))
    counts, estimate, error = pickle.loads(pickle.dumps(sent))
    assert about(counts[FAULTS], PAGES) and estimate.coverage == 0.99999
    assert (str(error), error.code) == ("why", -7)


def test_results_turn_into_frames():
    pytest.importorskip("pandas")
    frame = COUNTS.to_pandas()
    assert frame["value"].sum() == 1236567 and frame.loc["scaled", "status"] == "estimate"
    assert list(kpapi.events(FAULTS).to_pandas()["name"]) == [FAULTS]


def listed(*arguments):
    found = json.loads(subprocess.check_output(["papi", "list", "--json", *arguments]))
    return [(row["name"], row.get("reason")) for row in found.get("events") or found["metrics"]]


@pytest.mark.parametrize("patterns", [(), ("FAULT", "page"), ("page-*",)])
def test_events_are_those_of_papi_list(patterns):
    assert [(e.name, e.reason) for e in kpapi.events(*patterns)] == listed(*patterns)


def test_what_is_unavailable_has_the_reason_of_papi_list():
    events = kpapi.events("PAPI_L2_*", unavailable=True)
    assert [(e.name, e.reason) for e in events] == listed("--all", "PAPI_L2_*")
    metrics = kpapi.metrics(unavailable=True)
    assert [(m.name, m.reason) for m in metrics] == listed("--all", "--metrics")
    assert "cpus_used" in repr(kpapi.metrics("cpu"))


def test_components_say_whether_they_work():
    reasons = {component.name: component.reason for component in kpapi.components()}
    assert reasons["io"] is None and "cuda" in reasons
    assert "io:::wchar" in [event.name for event in kpapi.events(component="io")]
    with pytest.raises(kpapi.Error, match="no component 'nothing'"):
        kpapi.events(component="nothing")
