# SPDX-License-Identifier: BSD-3-Clause
"""The constants, structs and prototypes of <papi_ext.h> that the package uses, under C's names."""

from __future__ import annotations

from ctypes import (
    POINTER,
    Structure,
    c_char,
    c_char_p,
    c_double,
    c_int,
    c_longlong,
    c_size_t,
    c_uint,
    c_ulong,
    c_ulonglong,
    c_void_p,
)
from typing import Any

SONAME = "libpapi.so.7.2"

PAPI_VER_CURRENT = 0x07020000
PAPI_NULL = -1
PAPI_INHERIT = 28
PAPI_INHERIT_ALL = 1

PAPI_EINVAL = -1
PAPI_ENOMEM = -2
PAPI_ESYS = -3
PAPI_ECLOST = -5
PAPI_ENOEVNT = -7
PAPI_ENOTRUN = -9
PAPI_EISRUN = -10
PAPI_ENOEVST = -11

PAPI_PRESET_MASK = -0x80000000
PAPI_NATIVE_MASK = 0x40000000
PAPI_UE_MASK = -0x40000000
PAPI_ENUM_EVENTS = 0
PAPI_ENUM_FIRST = 1
PAPI_NTV_ENUM_UMASKS = 18

PAPIX_METER_KERNEL = 0x1
PAPIX_METER_RESET = 0x1
PAPIX_TARGET_PROCESS = 1
PAPIX_TARGET_CPU = 2
PAPIX_TARGET_INHERIT = 0x1
PAPIX_VALUE_INTEGER = 0x1
PAPIX_VALUE_PARTIAL = 0x4

PAPIX_HL_ON = 1
PAPIX_HL_OFF = -1
PAPIX_HL_BY_THREAD = 0x1

PAPIX_PRECISION_EXACT = 3
PAPIX_SAMPLE_EXACT = 0x1
PAPIX_SAMPLE_DATA_ADDRESS = 0x8
PAPIX_SAMPLE_LATENCY = 0x10
PAPIX_SAMPLE_DATA_SOURCE = 0x20


class PAPI_event_info_t(Structure):
    _fields_ = (
        ("event_code", c_uint),
        ("symbol", c_char * 1024),
        ("short_descr", c_char * 64),
        ("long_descr", c_char * 1024),
        ("component_index", c_int),
        ("units", c_char * 64),
        ("_rest", c_char * 20884),
    )


class PAPI_inherit_option_t(Structure):
    _fields_ = (("eventset", c_int), ("inherit", c_int))


class PAPIX_value_t(Structure):
    _fields_ = (
        ("name", c_char_p),
        ("unit", c_char_p),
        ("metric", c_void_p),
        ("reason", c_char_p),
        ("value", c_double),
        ("count", c_longlong),
        ("coverage", c_double),
        ("seconds", c_double),
        ("flags", c_uint),
        ("scope", c_int),
        ("pass", c_int),
        ("worst_part", c_int),
        ("spelling", c_char_p),
    )


class PAPIX_hl_config_t(Structure):
    _fields_ = (
        ("events", c_char_p),
        ("metrics", c_char_p),
        ("directory", c_char_p),
        ("run", c_char_p),
        ("multiplex", c_int),
        ("totals", c_int),
        ("journal", c_int),
        ("worker", c_int),
    )


class PAPIX_sampling_t(Structure):
    _fields_ = (
        ("period", c_longlong),
        ("flags", c_uint),
        ("precision", c_int),
        ("capacity", c_uint),
        ("wakeup", c_uint),
    )


class PAPIX_sample_t(Structure):
    _fields_ = (
        ("event", c_int),
        ("flags", c_uint),
        ("address", c_ulonglong),
        ("pid", c_int),
        ("tid", c_int),
        ("cpu", c_int),
        ("reserved", c_int),
        ("time", c_longlong),
        ("period", c_longlong),
        ("data_address", c_ulonglong),
        ("latency", c_ulonglong),
        ("data_source", c_ulonglong),
    )


class PAPIX_sample_totals_t(Structure):
    _fields_ = (("overflows", c_longlong), ("lost", c_longlong), ("throttles", c_longlong))


# The library owns the structs below, so their first fields are enough.


class PAPI_component_info_t(Structure):
    _fields_ = (
        ("name", c_char * 128),
        ("short_name", c_char * 64),
        ("description", c_char * 128),
        ("_versions", c_char * 192),
        ("disabled_reason", c_char * 1024),
        ("disabled", c_int),
    )


class PAPIX_metric_t(Structure):
    _fields_ = (
        ("group", c_char_p),
        ("name", c_char_p),
        ("formula", c_char_p),
        ("unit", c_char_p),
        ("description", c_char_p),
    )


class PAPIX_hl_path_t(Structure):
    _fields_ = (
        ("name", c_char_p),
        ("parent", c_int),
        ("thread", c_int),
        ("calls", c_longlong),
        ("seconds", c_double),
    )


# For each function, the type of its result and then those of its arguments.
PROTOTYPES: dict[str, tuple[Any, ...]] = {
    "PAPI_add_event": (c_int, c_int, c_int),
    "PAPI_assign_eventset_component": (c_int, c_int, c_int),
    "PAPI_attach": (c_int, c_int, c_ulong),
    "PAPI_cleanup_eventset": (c_int, c_int),
    "PAPI_create_eventset": (c_int, POINTER(c_int)),
    "PAPI_destroy_eventset": (c_int, POINTER(c_int)),
    "PAPI_enum_cmp_event": (c_int, POINTER(c_int), c_int, c_int),
    "PAPI_enum_event": (c_int, POINTER(c_int), c_int),
    "PAPI_event_name_to_code": (c_int, c_char_p, POINTER(c_int)),
    "PAPI_get_component_index": (c_int, c_char_p),
    "PAPI_get_component_info": (POINTER(PAPI_component_info_t), c_int),
    "PAPI_get_event_component": (c_int, c_int),
    "PAPI_get_event_info": (c_int, c_int, POINTER(PAPI_event_info_t)),
    "PAPI_hl_region_begin": (c_int, c_char_p),
    "PAPI_hl_region_end": (c_int, c_char_p),
    "PAPI_hl_stop": (c_int,),
    "PAPI_is_initialized": (c_int,),
    "PAPI_library_init": (c_int, c_int),
    "PAPI_num_components": (c_int,),
    "PAPI_query_event": (c_int, c_int),
    "PAPI_query_named_event": (c_int, c_char_p),
    "PAPI_set_opt": (c_int, c_int, POINTER(PAPI_inherit_option_t)),
    "PAPI_start": (c_int, c_int),
    "PAPI_stop": (c_int, c_int, c_void_p),
    "PAPIX_get_metric": (POINTER(PAPIX_metric_t), c_int),
    "PAPIX_get_sample_totals": (c_int, c_int, POINTER(PAPIX_sample_totals_t), c_size_t),
    "PAPIX_hl_configure": (c_int, POINTER(PAPIX_hl_config_t), c_size_t),
    "PAPIX_hl_finish": (c_int,),
    "PAPIX_hl_flush": (c_int,),
    "PAPIX_hl_results_create": (c_int, POINTER(c_void_p), c_uint),
    "PAPIX_hl_results_destroy": (None, c_void_p),
    "PAPIX_hl_results_num_values": (c_int, c_void_p),
    "PAPIX_hl_results_path": (POINTER(PAPIX_hl_path_t), c_void_p, c_int),
    "PAPIX_hl_results_value": (c_int, c_void_p, c_int, c_int, POINTER(PAPIX_value_t), c_size_t),
    "PAPIX_last_error": (c_char_p,),
    "PAPIX_meter_add_event": (c_int, c_void_p, c_char_p),
    "PAPIX_meter_add_implied_metrics": (c_int, c_void_p),
    "PAPIX_meter_add_metric": (c_int, c_void_p, c_char_p),
    "PAPIX_meter_add_target": (c_int, c_void_p, c_int, c_int, c_uint),
    "PAPIX_meter_clear_targets": (c_int, c_void_p),
    "PAPIX_meter_create": (c_int, POINTER(c_void_p), c_uint),
    "PAPIX_meter_destroy": (None, c_void_p),
    "PAPIX_meter_num_values": (c_int, c_void_p),
    "PAPIX_meter_read": (c_int, c_void_p, c_uint),
    "PAPIX_meter_start": (c_int, c_void_p),
    "PAPIX_meter_stop": (c_int, c_void_p),
    "PAPIX_meter_value": (c_int, c_void_p, c_int, POINTER(PAPIX_value_t), c_size_t),
    "PAPIX_next_event_name": (c_char_p, POINTER(c_void_p)),
    "PAPIX_num_metrics": (c_int,),
    "PAPIX_query_metric": (c_int, c_int),
    "PAPIX_read_samples": (c_int, c_int, POINTER(PAPIX_sample_t), c_size_t, c_int),
    "PAPIX_sample": (c_int, c_int, c_int, POINTER(PAPIX_sampling_t), c_size_t),
    "PAPIX_warning": (c_char_p, c_int),
}
