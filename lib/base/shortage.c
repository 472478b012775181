// SPDX-License-Identifier: BSD-3-Clause
#include <errno.h>

#include "compiler.h"
#include "error.h"
#include "shortage.h"

static per_thread unsigned int nr_shortages;
static per_thread int last_error;

void papi_shortage_note(int error)
{
	if (error != ENOMEM && error != ENOBUFS && error != EMFILE && error != ENFILE)
		return;
	last_error = error;
	nr_shortages++;
}

unsigned int papi_shortage_mark(void)
{
	return nr_shortages;
}

int papi_shortage_since(unsigned int mark)
{
	if (mark == nr_shortages)
		return PAPI_OK;
	if (last_error == EMFILE)
		return papi_fail(PAPI_ESYS, "the process has too many open files; raise ulimit -n");
	if (last_error == ENFILE)
		return papi_fail(PAPI_ESYS,
				 "the system has too many open files; raise fs.file-max");
	return papi_fail_nomem();
}
