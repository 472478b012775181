/* SPDX-License-Identifier: BSD-3-Clause */
/* A text file that the build compiles into a tool, with scripts/embed-files. */
#ifndef PAPI_TOOLS_EMBEDDED_FILE_H
#define PAPI_TOOLS_EMBEDDED_FILE_H

struct embedded_file {
	const char *path, *text;
};

#endif
