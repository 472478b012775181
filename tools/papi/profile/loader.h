/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Reading recordings into a profile, in memory that does not grow with the number of samples. Each
 * file is read twice. The first pass counts the samples at each address. The addresses of all ranks
 * are then named together. The second pass knows each sample's function, and so can distribute the
 * functions over time, ranks, threads and stacks.
 */
#ifndef PAPI_PROFILE_LOADER_H
#define PAPI_PROFILE_LOADER_H

#include "distribution.h"
#include "loads.h"
#include "stacks.h"
#include "summary.h"

/* What the first pass over a file tells the second. */
struct first_reading {
	long long nr_samples; /* before any filter; a running job adds more */
	/* For each event, the factor that makes up for the time that it had no counter. */
	float scales[MAX_EVENTS];
};

struct loader {
	const struct profile_options *options;
	FILE *csv;
	struct job job;
	struct first_reading *readings; /* for each of job.files */
	struct summary summary;
	struct sampled_code code;
	json_t *ranks, *processes, *threads; /* tables; a run has only the first */

	/* Filled by the second pass. */
	struct distribution distribution;
	struct stacks stacks;
	struct loads loads;
};

/* As read_recording(), for the file at @path. */
bool read_recording_at(const char *path, struct recording *recording, struct sample_sink sink);

/* The owner, in the sense of struct sampled_object, of the object at @index in @file. */
static inline uint64_t owner_in(const struct loader *loader, const struct job_file *file,
				uint32_t index)
{
	return pair_key(file - loader->job.files + 1, index);
}

/* The nameless run-time addresses of different ranks have nothing in common, and would fill the memory. */
static inline uint64_t kept_address(const struct loader *loader,
				    const struct sampled_object *object, uint64_t address)
{
	const char *name = object->file.name;

	if (loader->summary.has_ranks && !object->file.size && !object->owner &&
	    (!strcmp(name, OBJECT_ANONYMOUS) || !strcmp(name, OBJECT_UNKNOWN)))
		return 0;
	return address;
}

/* Its @data is the loader. */
read_file_fn first_pass;
void start_second_passes(struct loader *loader);
/* Exits if the file is no longer what the first pass has read. */
void second_pass(struct loader *loader, const struct job_file *file);

#endif
