// SPDX-License-Identifier: BSD-3-Clause
/* Fortran: the device queries. A Fortran handle is the device type's PAPI_DEV_TYPE_ID__*. */
#include "base/compiler.h"
#include "base/error.h"
#include "fortran.h"

union attribute {
	int number;
	unsigned long uid;
	const char *text;
};

/* The C handle of each device type that the program has enumerated. */
static void *handles[PAPI_DEV_TYPE_ID__MAX_NUM];

/* NULL for an invalid handle, which the C calls then refuse with an error message. */
static void *handle_of(int type)
{
	return type >= 0 && type < ARRAY_SIZE(handles) ? READ_ONCE(handles[type]) : NULL;
}

static int store_uid(int *value, unsigned long uid)
{
	if (uid > INT_MAX)
		return papi_fail(PAPI_EBUF, "the device's id does not fit an INTEGER");
	*value = (int)uid;
	return PAPI_OK;
}

SUBROUTINE(enum_dev_type, ENUM_DEV_TYPE, const int *mask, int *type, int *check)
{
	void *handle;

	*check = PAPI_enum_dev_type(*mask, &handle) ?:
			 PAPI_get_dev_type_attr(handle, PAPI_DEV_TYPE_ATTR__INT_PAPI_ID, type);
	if (!*check)
		WRITE_ONCE(handles[*type], handle);
}

SUBROUTINE(get_dev_type_attr, GET_DEV_TYPE_ATTR, const int *type, const int *attr, int *value,
	   char *string, int *check, fortran_length length)
{
	union attribute result;

	*check = PAPI_get_dev_type_attr(handle_of(*type), *attr, &result);
	if (*check)
		return;
	if (*attr == PAPI_DEV_TYPE_ATTR__CHAR_NAME || *attr == PAPI_DEV_TYPE_ATTR__CHAR_STATUS)
		papi_to_fortran(string, length, result.text);
	else
		*value = result.number;
}

SUBROUTINE(get_dev_attr, GET_DEV_ATTR, const int *type, const int *id, const int *attr, int *value,
	   char *string, int *check, fortran_length length)
{
	union attribute result;

	*check = PAPI_get_dev_attr(handle_of(*type), *id, *attr, &result);
	if (*check)
		return;
	switch (*attr) {
	case PAPI_DEV_ATTR__CPU_CHAR_NAME:
	case PAPI_DEV_ATTR__CUDA_CHAR_DEVICE_NAME:
	case PAPI_DEV_ATTR__ROCM_CHAR_DEVICE_NAME:
		papi_to_fortran(string, length, result.text);
		break;
	case PAPI_DEV_ATTR__CUDA_ULONG_UID:
	case PAPI_DEV_ATTR__ROCM_ULONG_UID:
		*check = store_uid(value, result.uid);
		break;
	default:
		*value = result.number;
	}
}
