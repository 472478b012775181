// SPDX-License-Identifier: GPL-2.0-only
/* The function was declared long before it was exported, so only the export is tested. */
/* Exports: ftrace_free_filter */
