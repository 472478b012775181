/* SPDX-License-Identifier: BSD-3-Clause */
#ifndef PAPI_TESTS_PRESETS_PROBLEM_H
#define PAPI_TESTS_PRESETS_PROBLEM_H

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))

/* Print a TAP comment, and make the current test fail. */
void problem(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Returns the number of problems since the last call. */
int take_problems(void);

#endif
