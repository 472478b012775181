// SPDX-License-Identifier: BSD-3-Clause
/* Fortran: the machine and the executable. */
#include <stdint.h>
#include <string.h>

#include "fortran.h"

SUBROUTINE(num_hwctrs, NUM_HWCTRS, int *number)
{
	*number = PAPI_num_hwctrs();
}
SPELLING(PAPIF_num_hwctrs, num_hwctrs);

SUBROUTINE(num_cmp_hwctrs, NUM_CMP_HWCTRS, const int *component, int *number)
{
	*number = PAPI_num_cmp_hwctrs(*component);
}
SPELLING(PAPIF_num_cmp_hwctrs, num_cmp_hwctrs);

SUBROUTINE(get_clockrate, GET_CLOCKRATE, int *mhz)
{
	*mhz = PAPI_get_opt(PAPI_CLOCKRATE, NULL);
}

SUBROUTINE(get_hardware_info, GET_HARDWARE_INFO, int *ncpu, int *nnodes, int *totalcpus,
	   int *vendor, char *vendor_string, int *model, char *model_string, float *revision,
	   float *mhz, fortran_length vendor_length, fortran_length model_length)
{
	static const PAPI_hw_info_t unknown;
	const PAPI_hw_info_t *info = PAPI_get_hardware_info() ?: &unknown;

	*ncpu = info->ncpu;
	*nnodes = info->nnodes;
	*totalcpus = info->totalcpus;
	*vendor = info->vendor;
	*model = info->model;
	*revision = info->revision;
	*mhz = info->mhz;
	papi_to_fortran(vendor_string, vendor_length, info->vendor_string);
	papi_to_fortran(model_string, model_length, info->model_string);
}

SUBROUTINE(get_exe_info, GET_EXE_INFO, char *fullname, char *name, long long *text_start,
	   long long *text_end, long long *data_start, long long *data_end, long long *bss_start,
	   long long *bss_end, int *check, fortran_length fullname_length,
	   fortran_length name_length)
{
	const PAPI_address_map_t *map;
	PAPI_option_t option;

	*check = PAPI_get_opt(PAPI_EXEINFO, &option);
	if (*check)
		return;
	map = &option.exe_info->address_info;
	papi_to_fortran(fullname, fullname_length, option.exe_info->fullname);
	papi_to_fortran(name, name_length, map->name);
	*text_start = (long long)(uintptr_t)map->text_start;
	*text_end = (long long)(uintptr_t)map->text_end;
	*data_start = (long long)(uintptr_t)map->data_start;
	*data_end = (long long)(uintptr_t)map->data_end;
	*bss_start = (long long)(uintptr_t)map->bss_start;
	*bss_end = (long long)(uintptr_t)map->bss_end;
}

SUBROUTINE(get_dmem_info, GET_DMEM_INFO, long long *values, int *check)
{
	PAPI_dmem_info_t info;

	_Static_assert(sizeof(info) == PAPIF_DMEM_MAXVAL * sizeof(*values),
		       "one index for each field");
	*check = PAPI_get_dmem_info(&info);
	if (!*check)
		memcpy(values, &info, sizeof(info));
}

SUBROUTINE(get_preload, GET_PRELOAD, char *variable, int *check, fortran_length length)
{
	PAPI_option_t option;

	*check = PAPI_get_opt(PAPI_PRELOAD, &option);
	if (!*check)
		papi_to_fortran(variable, length, option.preload.lib_preload_env);
}
