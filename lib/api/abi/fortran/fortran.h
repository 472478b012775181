/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * How Fortran calls C. Every argument comes by reference, and the length of each
 * string follows the last argument, by value. papi.f90 declares the same routines.
 */
#ifndef PAPI_API_ABI_FORTRAN_FORTRAN_H
#define PAPI_API_ABI_FORTRAN_FORTRAN_H

#include <papi.h>

/*
 * The hidden length of a string argument. Some compilers pass an int and others a size_t. Both take
 * a whole register or stack slot, so reading an int is right for either.
 */
typedef int fortran_length;

/* Export the routine @name under the linker name @symbol. */
#define SPELLING(symbol, name)            \
	__typeof__(name##_routine) symbol \
		__attribute__((alias(#name "_routine"), visibility("default")))

/*
 * Begin the definition of papif_@name, and export it under each name that a Fortran compiler may
 * use: with no, one or two trailing underscores, and in upper case.
 */
#define SUBROUTINE(name, upper_case_name, ...)   \
	static void name##_routine(__VA_ARGS__); \
	SPELLING(papif_##name, name);            \
	SPELLING(papif_##name##_, name);         \
	SPELLING(papif_##name##__, name);        \
	SPELLING(PAPIF_##upper_case_name, name); \
	static void name##_routine(__VA_ARGS__)

struct c_string {
	char text[PAPI_HUGE_STR_LEN];
};

/*
 * Convert a Fortran string, which ends at a NUL or at its trailing blanks. Fails if the string is
 * too long for @copy.
 */
int papi_from_fortran(struct c_string *copy, const char *string, fortran_length length);

/* Assign as Fortran does: cut @text, or pad it with blanks. */
void papi_to_fortran(char *string, fortran_length length, const char *text);

#endif
