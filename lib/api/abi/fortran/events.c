// SPDX-License-Identifier: BSD-3-Clause
/* Fortran: finding, naming and describing events. */
#include "fortran.h"

SUBROUTINE(enum_event, ENUM_EVENT, int *code, const int *modifier, int *check)
{
	*check = PAPI_enum_event(code, *modifier);
}

SUBROUTINE(query_event, QUERY_EVENT, const int *code, int *check)
{
	*check = PAPI_query_event(*code);
}

SUBROUTINE(query_named_event, QUERY_NAMED_EVENT, const char *name, int *check,
	   fortran_length length)
{
	struct c_string copy;

	*check = papi_from_fortran(&copy, name, length) ?: PAPI_query_named_event(copy.text);
}

SUBROUTINE(event_name_to_code, EVENT_NAME_TO_CODE, const char *name, int *code, int *check,
	   fortran_length length)
{
	struct c_string copy;

	*check = papi_from_fortran(&copy, name, length) ?: PAPI_event_name_to_code(copy.text, code);
}

SUBROUTINE(event_code_to_name, EVENT_CODE_TO_NAME, const int *code, char *name, int *check,
	   fortran_length length)
{
	char text[PAPI_MAX_STR_LEN];

	*check = PAPI_event_code_to_name(*code, text);
	if (!*check)
		papi_to_fortran(name, length, text);
}

SUBROUTINE(get_event_info, GET_EVENT_INFO, const int *code, char *symbol, char *long_descr,
	   char *short_descr, int *count, char *note, int *flags, int *check,
	   fortran_length symbol_length, fortran_length long_length, fortran_length short_length,
	   fortran_length note_length)
{
	PAPI_event_info_t info;

	*check = PAPI_get_event_info(*code, &info);
	if (*check)
		return;
	papi_to_fortran(symbol, symbol_length, info.symbol);
	papi_to_fortran(long_descr, long_length, info.long_descr);
	papi_to_fortran(short_descr, short_length, info.short_descr);
	papi_to_fortran(note, note_length, info.note);
	*count = (int)info.count;
	*flags = (int)info.event_type;
}
