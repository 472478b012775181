// SPDX-License-Identifier: BSD-3-Clause
#include <math.h>

#include "export.h"
#include "text.h"

const struct fact_description monitor_facts[NR_FACTS] = {
	[FACT_ELAPSED] = { "elapsed_seconds", "The time that the totals cover.", true },
	[FACT_CPUS] = { "cpus", "The CPUs that the job holds; 0 once it has ended.", false },
	[FACT_SHARED_CPUS] = { "shared_cpus", "Those that another job holds too, which are missed.",
			       false },
	[FACT_OWN_SECONDS] = { "own_user_seconds", "Time in user mode of the job's processes.",
			       true },
	[FACT_ALL_SECONDS] = { "all_user_seconds",
			       "Time in user mode of all processes on the job's CPUs.", true },
};

/* Most numbers are whole, and for those printf() would take several times as long. */
void print_exported_number(FILE *stream, double number)
{
	char digits[20], *first = digits + sizeof(digits);
	uint64_t left;

	if (number < 0 || number >= 0x1p63 || number != floor(number)) {
		fprintf(stream, "%.17g", number);
		return;
	}
	left = (uint64_t)number;
	do {
		*--first = (char)('0' + left % 10);
		left /= 10;
	} while (left);
	fwrite_unlocked(first, digits + sizeof(digits) - first, 1, stream);
}

char *as_exported_text(const char *text)
{
	char *copy = as_valid_utf8(text);

	copy[replace_controls(copy, strlen(copy))] = '\0';
	for (char *at = copy; (at = strpbrk(at, "\n\t"));)
		*at = '?';
	return copy;
}

static struct subject *add_subject(struct subjects *subjects, const struct monitor *monitor,
				   struct account *account, const char *kind, char *id)
{
	const struct catalog *catalog = &monitor->catalog;
	struct subject *subject;

	subjects->list = grow_array(subjects->list, subjects->count, sizeof(*subject));
	subject = &subjects->list[subjects->count++];
	*subject = (struct subject){
		kind, id, .values = allocate(catalog->nr_quantities + 1, sizeof(*subject->values))
	};
	for (int i = 0; i < NR_FACTS; i++)
		subject->facts[i] = i == FACT_ELAPSED ? account->seconds : NAN;
	for (int i = 0; i < catalog->nr_quantities; i++)
		subject->values[i] = value_of_quantity(&monitor->node, account, catalog,
						       &catalog->quantities[i]);
	return subject;
}

static void add_job_subject(struct subjects *subjects, const struct monitor *monitor,
			    struct monitored_job *job)
{
	struct subject *subject =
		add_subject(subjects, monitor, &job->account, "job", format_text("%s", job->id));

	subject->user = job->user;
	subject->facts[FACT_CPUS] = job->is_running ? hwloc_bitmap_weight(job->account.cpus) : 0;
	subject->facts[FACT_SHARED_CPUS] = job->is_running ? job->nr_shared : 0;
	if (isnan(job->own_base) && !job->all_seconds)
		return;
	subject->facts[FACT_OWN_SECONDS] = job->own_seconds;
	subject->facts[FACT_ALL_SECONDS] = job->all_seconds;
}

char *export_monitor(struct monitor *monitor, enum export_format format)
{
	struct monitored_node *node = &monitor->node;
	struct subjects subjects = { 0 };
	char *text;
	size_t size;
	FILE *stream = open_memstream(&text, &size);

	if (!stream)
		err(EXIT_FAILURE, "no memory");
	add_subject(&subjects, monitor, &node->account, "node", format_text("0"));
	for (int i = 0; i < node->nr_sockets; i++)
		add_subject(&subjects, monitor, &node->sockets[i].account, "socket",
			    format_text("%d", node->sockets[i].id));
	for (int i = 0; i < monitor->jobs.count; i++) {
		if (is_job_exported(&monitor->jobs, monitor->jobs.jobs[i],
				    monitor->interval_start_nsec))
			add_job_subject(&subjects, monitor, monitor->jobs.jobs[i]);
	}
	(format == FORMAT_INFLUX ? print_influx : print_prometheus)(stream, monitor, &subjects);
	for (int i = 0; i < subjects.count; i++) {
		free(subjects.list[i].id);
		free(subjects.list[i].values);
	}
	free(subjects.list);
	if (fclose(stream))
		err(EXIT_FAILURE, "no memory");
	return text;
}
