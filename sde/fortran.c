// SPDX-License-Identifier: BSD-3-Clause
/*
 * The Fortran routines, which papi_sde.f90 declares. Each takes the arguments of the C function,
 * followed by an argument for that function's result.
 */
#include <string.h>

#include "api/abi/fortran/fortran.h"
#include "event.h"

/*
 * Copy a Fortran string without its trailing blanks. Returns NULL if the string is too long; the C
 * functions then reject that NULL.
 */
static const char *trim(struct c_string *copy, const char *string, fortran_length length)
{
	size_t used = length > 0 ? strnlen(string, length) : 0;

	while (used && string[used - 1] == ' ')
		used--;
	if (used >= sizeof(copy->text))
		return NULL;
	copy->text[used] = '\0';
	return memcpy(copy->text, string, used);
}

/* The copy is a compound literal, so it is valid until the enclosing block ends. */
#define C_STRING(string) trim(&(struct c_string){ "" }, string, string##_length)

SUBROUTINE(sde_init, SDE_INIT, const char *library_name, void **library, int *check,
	   fortran_length library_name_length)
{
	*library = papi_sde_init(C_STRING(library_name));
	*check = *library ? SDE_OK : SDE_EINVAL;
}

SUBROUTINE(sde_shutdown, SDE_SHUTDOWN, void *const *library, int *check)
{
	*check = papi_sde_shutdown(*library);
}

SUBROUTINE(sde_register_counter, SDE_REGISTER_COUNTER, void *const *library, const char *name,
	   const int *mode, const int *type, void *const *variable, int *check,
	   fortran_length name_length)
{
	*check = papi_sde_register_counter(*library, C_STRING(name), *mode, *type, *variable);
}

SUBROUTINE(sde_register_counter_cb, SDE_REGISTER_COUNTER_CB, void *const *library, const char *name,
	   const int *mode, const int *type, const papi_sde_fptr_t *callback, void *const *argument,
	   int *check, fortran_length name_length)
{
	*check = papi_sde_register_counter_cb(*library, C_STRING(name), *mode, *type, *callback,
					      *argument);
}

SUBROUTINE(sde_unregister_counter, SDE_UNREGISTER_COUNTER, void *const *library, const char *name,
	   int *check, fortran_length name_length)
{
	*check = papi_sde_unregister_counter(*library, C_STRING(name));
}

SUBROUTINE(sde_describe_counter, SDE_DESCRIBE_COUNTER, void *const *library, const char *name,
	   const char *description, int *check, fortran_length name_length,
	   fortran_length description_length)
{
	*check = papi_sde_describe_counter(*library, C_STRING(name), C_STRING(description));
}

SUBROUTINE(sde_add_counter_to_group, SDE_ADD_COUNTER_TO_GROUP, void *const *library,
	   const char *name, const char *group_name, const int *operation, int *check,
	   fortran_length name_length, fortran_length group_name_length)
{
	*check = papi_sde_add_counter_to_group(*library, C_STRING(name), C_STRING(group_name),
					       *operation);
}

SUBROUTINE(sde_get_counter_handle, SDE_GET_COUNTER_HANDLE, void *const *library, const char *name,
	   void **handle, int *check, fortran_length name_length)
{
	*handle = papi_sde_get_counter_handle(*library, C_STRING(name));
	*check = *handle || !*library ? SDE_OK : SDE_EINVAL;
}

SUBROUTINE(sde_create_counter, SDE_CREATE_COUNTER, void *const *library, const char *name,
	   const int *mode, void **counter, int *check, fortran_length name_length)
{
	*check = papi_sde_create_counter(*library, C_STRING(name), *mode, counter);
}

SUBROUTINE(sde_inc_counter, SDE_INC_COUNTER, void *const *counter, const long long *increment,
	   int *check)
{
	*check = papi_sde_inc_counter(*counter, *increment);
}

SUBROUTINE(sde_reset_counter, SDE_RESET_COUNTER, void *const *counter, int *check)
{
	*check = papi_sde_reset_counter(*counter);
}

SUBROUTINE(sde_create_recorder, SDE_CREATE_RECORDER, void *const *library, const char *name,
	   const size_t *size, const papi_sde_compare_t *compare, void **recorder, int *check,
	   fortran_length name_length)
{
	*check = papi_sde_create_recorder(*library, C_STRING(name), *size, *compare, recorder);
}

SUBROUTINE(sde_record, SDE_RECORD, void *const *recorder, const size_t *size, void *const *value,
	   int *check)
{
	*check = papi_sde_record(*recorder, *size, *value);
}

SUBROUTINE(sde_reset_recorder, SDE_RESET_RECORDER, void *const *recorder, int *check)
{
	*check = papi_sde_reset_recorder(*recorder);
}

SUBROUTINE(sde_create_counting_set, SDE_CREATE_COUNTING_SET, void *const *library, const char *name,
	   void **set, int *check, fortran_length name_length)
{
	*check = papi_sde_create_counting_set(*library, C_STRING(name), set);
}

SUBROUTINE(sde_counting_set_insert, SDE_COUNTING_SET_INSERT, void *const *set, const size_t *size,
	   const size_t *key_size, void *const *element, const int *type_id, int *check)
{
	*check = papi_sde_counting_set_insert(*set, *size, *key_size, *element, *type_id);
}

SUBROUTINE(sde_counting_set_remove, SDE_COUNTING_SET_REMOVE, void *const *set,
	   const size_t *key_size, void *const *element, const int *type_id, int *check)
{
	*check = papi_sde_counting_set_remove(*set, *key_size, *element, *type_id);
}
