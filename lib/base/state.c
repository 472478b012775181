// SPDX-License-Identifier: BSD-3-Clause
/* The init level and the generation. */
#include "error.h"
#include "lock.h"
#include "state.h"

struct generation_page papi_generation_page;

/* A copy of the generation outside the page that a fork zeroes, so a child can count on from it. */
static unsigned int latest_generation;
static int init_level;

int papi_init_level(void)
{
	return READ_ONCE(init_level);
}

void papi_set_init_level(int level)
{
	WRITE_ONCE(init_level, level);
}

int papi_enter(void)
{
	papi_lock();
	if (init_level)
		return PAPI_OK;
	papi_unlock();
	return papi_fail(PAPI_ENOINIT, "call PAPI_library_init(PAPI_VER_CURRENT) first");
}

unsigned int papi_next_generation(void)
{
	WRITE_ONCE(papi_generation_page.generation, ++latest_generation);
	return latest_generation - 1;
}
