/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The library's messages quote names, paths and lines of files that users gave it. These
 * functions keep such text from acting on the terminal that the message is printed to.
 */
#ifndef PAPI_BASE_PRINTABLE_H
#define PAPI_BASE_PRINTABLE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Decode the UTF-8 character at @text. Returns its length in bytes, or 0 if it is not valid. */
int papi_utf8_decode(const char *text, uint32_t *character);

/* Is @character a control character, a line separator or a change of the writing direction? */
bool papi_is_control(uint32_t character);

/* Replace each control character that is not in @allowed, and each invalid byte, with '?'. */
void papi_make_printable(char *text, const char *allowed);

/* Print the text, made printable, and a newline. One call writes the whole line. */
void papi_print_line(FILE *stream, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
