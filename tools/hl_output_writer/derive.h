/* SPDX-License-Identifier: BSD-3-Clause */
/* Upstream's derived notation, which the summary and the detail share. */
#ifndef PAPI_WRITER_DERIVE_H
#define PAPI_WRITER_DERIVE_H

#include <stdbool.h>

#define REAL_TIME "Real time in s"
#define IPC "IPC"

/* One derived value, whose key in the output is @label. */
struct derivation {
	const char *label;
	/* The clocks or events that @formula calls "value" and "divisor". @divisor may be NULL. */
	const char *field, *divisor;
	const char *formula;
};

/* In the order of the output, ending with a zeroed entry. */
extern const struct derivation derivations[];

/*
 * Returns the derived value, rounded to two decimals. It is not finite if @divisor is needed and is
 * 0.
 */
double derive(const struct derivation *derivation, long double value, long double divisor);

/*
 * Whether the derived notation omits the raw field @name. @has_ipc: both inputs of IPC are there.
 */
bool is_replaced(const char *name, bool has_ipc);

#endif
