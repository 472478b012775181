// SPDX-License-Identifier: BSD-3-Clause
/* Built against an installed tree. Starts every component, and prints why each is disabled. */
#include <papi.h>
#include <stdio.h>

int main(void)
{
	if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT)
		return 1;
	for (int i = 0; i < PAPI_num_components(); i++) {
		const PAPI_component_info_t *info;
		int code = PAPI_NATIVE_MASK;

		PAPI_enum_cmp_event(&code, PAPI_ENUM_FIRST, i);
		info = PAPI_get_component_info(i);
		printf("%s: %s\n", info->name, info->disabled_reason);
	}
	return 0;
}
