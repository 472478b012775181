// SPDX-License-Identifier: BSD-3-Clause
/* A caller that passes each length as an int may leave anything in the rest of its slot. */
#include <papi.h>
#include <string.h>

#define LENGTH(n) ((size_t)(0xdeadbeef00000000 | (n)))

void PAPIF_LIBRARY_INIT(int *check);
void PAPIF_EVENT_NAME_TO_CODE(const char *name, int *code, int *check, size_t length);
void PAPIF_GET_EVENT_INFO(int *code, char *symbol, char *long_descr, char *short_descr, int *count,
			  char *note, int *flags, int *check, size_t symbol_length,
			  size_t long_length, size_t short_length, size_t note_length);

int main(void)
{
	char symbol[] = "................", long_descr[] = "...", short_descr[] = ".";
	char note[] = "....";
	int check = PAPI_VER_CURRENT, code = 0, count, flags;

	PAPIF_LIBRARY_INIT(&check);
	PAPIF_EVENT_NAME_TO_CODE("PAPI_TOT_INSjunk", &code, &check, LENGTH(12));
	/* These lengths go on the stack. */
	PAPIF_GET_EVENT_INFO(&code, symbol, long_descr, short_descr, &count, note, &flags, &check,
			     LENGTH(14), LENGTH(2), LENGTH(0), LENGTH(3));
	return check || strcmp(symbol, "PAPI_TOT_INS  ..") != 0 || strcmp(long_descr, "In.") != 0 ||
	       strcmp(short_descr, ".") != 0 || strcmp(note, "   .") != 0;
}
