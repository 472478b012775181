/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A file that cannot be opened for lack of memory or descriptors looks, a few calls
 * up, like one that is not there. So each thread counts its shortages, and whoever
 * keeps a result, or concludes that something is absent, first checks that count.
 */
#ifndef PAPI_BASE_SHORTAGE_H
#define PAPI_BASE_SHORTAGE_H

/* Count one if the errno @error is such. Safe in a handler, as are the others. */
void papi_shortage_note(int error);

unsigned int papi_shortage_mark(void);

/* PAPI_OK if the thread has had none since @mark; else fail, naming the last. */
int papi_shortage_since(unsigned int mark);

#endif
