/* SPDX-License-Identifier: BSD-3-Clause */
/* Upstream's derived notation, which the summary and the detail share. */
#ifndef PAPI_WRITER_DERIVE_H
#define PAPI_WRITER_DERIVE_H

#include <stdbool.h>

#define REAL_TIME "Real time in s"

enum divisor {
	BY_NSEC_PER_SECOND,
	BY_CYCLES,
	BY_MICROSECONDS
};

/* One derived value: @label is its key in the output, and @field the clock or event to divide. */
struct derivation {
	const char *label, *field;
	enum divisor divisor;
};

/* In the order of the output, ending with a zeroed entry. */
extern const struct derivation derivations[];

/* Returns the field that @derivation divides by, or NULL if it divides by a constant. */
const char *divisor_field(const struct derivation *derivation);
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
