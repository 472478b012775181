// SPDX-License-Identifier: BSD-3-Clause
/* Build a histogram of where the program's instructions are spent. */
#include "example.h"

/* A scale of 131072 gives one bucket for each byte of code; half that, one for two bytes. */
#define BYTES_PER_BUCKET 16
#define SCALE (131072 / BYTES_PER_BUCKET)

int main(void)
{
	int set = cpu_set();
	const PAPI_address_map_t *program = &PAPI_get_executable_info()->address_info;
	size_t count =
		((char *)program->text_end - (char *)program->text_start) / BYTES_PER_BUCKET + 1;
	unsigned int *buckets = calloc(count, sizeof(*buckets));

	CHECK(PAPI_add_event(set, PAPI_TOT_INS));
	CHECK(PAPI_profil(buckets, count * sizeof(*buckets), program->text_start, SCALE, set,
			  PAPI_TOT_INS, 1000000, PAPI_PROFIL_BUCKET_32));
	CHECK(PAPI_start(set));
	work(10000000);
	CHECK(PAPI_stop(set, NULL));

	for (size_t i = 0; i < count; i++) {
		if (buckets[i])
			printf("text+%#zx: %u hits\n", i * BYTES_PER_BUCKET, buckets[i]);
	}
	free(buckets);
	return 0;
}
