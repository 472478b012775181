#!/usr/bin/env python3
# SPDX-License-Identifier: BSD-3-Clause
"""Upstream's name for papi_hl_output_writer, for scripts that hand it to python3."""

import os
import sys

program: str = os.path.join(os.path.dirname(os.path.realpath(__file__)), "papi_hl_output_writer")
os.execv(program, [program, *sys.argv[1:]])
