/* SPDX-License-Identifier: BSD-3-Clause */
/* Wrapping sentences for the terminal. */
#ifndef PAPI_TOOLS_PARAGRAPH_H
#define PAPI_TOOLS_PARAGRAPH_H

#include <stdio.h>

/* Print @text as print_text() does, in lines of up to 80 columns that start with @indent blanks. */
void print_paragraph(FILE *stream, int indent, const char *text);

#endif
