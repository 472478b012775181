// SPDX-License-Identifier: BSD-3-Clause
/* Resolving each sample to an object, an address, its callers and the data that it accessed. */
#include "callers.h"
#include "data.h"
#include "kernel.h"
#include "sampler.h"
#include "samples.h"
#include "writer.h"

/* The room of a batch's records is freed only with the next batch, so large ones would lose samples. */
#define BATCH_SIZE 16
#define MAX_BATCHES_AT_ONCE 4096

static void resolve_sample(const struct settings *settings, const PAPIX_record_t *record)
{
	static bool has_noted_withheld;
	struct process *process = process_of(record);
	struct resolved_sample sample = { .record = record, .data = -1 };
	const struct site *site;

	if ((record->flags & PAPIX_RECORD_WITHHELD) && !has_noted_withheld) {
		write_note("some samples have no address, because process %d has changed its "
			   "user or its security label, or made itself undumpable",
			   record->pid);
		has_noted_withheld = true;
	}
	if (record->flags & PAPIX_SAMPLE_KERNEL)
		site = kernel_site(record->address);
	else
		site = site_at(process, record->address) ?:
			       site_in(named_object(OBJECT_UNKNOWN), record->address);
	if (settings->unwinding)
		sample.caller = write_callers(process, record, site, settings->unwinding);
	if (settings->samples_memory && (record->flags & DATA_FLAGS))
		sample.data = write_data_of(process, record);
	if (process->index < 0)
		process->index = write_process(process->pid, process->name);
	sample.process = process->index;
	sample.object = site->object->index;
	sample.address = site->address;
	write_sample(&sample);
}

static void take_record(const struct settings *settings, const PAPIX_record_t *record,
			struct news *news)
{
	if (record->type == PAPIX_RECORD_SAMPLE) {
		resolve_sample(settings, record);
		return;
	}
	if ((record->flags & PAPIX_RECORD_ESCAPED) && !news->has_escape)
		write_note(
			"the work of %s, process %d, went uncounted: the kernel ends all counting "
			"of a program that is setuid, setgid or unreadable, or has file "
			"capabilities; run papi as that program's owner",
			process_of(record)->name, record->pid);
	follow_record(record);
	news->has_new_code |= record->type == PAPIX_RECORD_MAPPING && record->inode;
	news->has_losses |=
		record->type == PAPIX_RECORD_LOST || record->type == PAPIX_RECORD_THROTTLE;
	news->has_escape |= !!(record->flags & PAPIX_RECORD_ESCAPED);
}

bool write_waiting_samples(const struct settings *settings, struct news *news)
{
	for (int batch = 0; batch < MAX_BATCHES_AT_ONCE; batch++) {
		PAPIX_record_t records[BATCH_SIZE];
		int count = take_records(records, BATCH_SIZE);

		if (!count)
			return true;
		for (int i = 0; i < count; i++)
			take_record(settings, &records[i], news);
	}
	return false;
}
