// SPDX-License-Identifier: BSD-3-Clause
/* Deciding what to write when, and telling the user what could not be counted or saved. */
#include <errno.h>
#include <papi_ext.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/printable.h"
#include "cut.h"
#include "output.h"
#include "rank_file.h"
#include "relatives.h"
#include "unsaved.h"

/* If rank 0 still has no file after this time, it has no regions, and rank 1 speaks instead. */
#define FIRST_RANK_SECONDS 5

/* The output's lock guards the other fields, and the cuts. */
static struct {
	pthread_mutex_t lock;
	struct rank_file file;
	bool has_warned; /* that the journal cannot be written */
	bool is_unsynced;
	bool is_finished; /* the report has been written, or its writing has failed */
	int report_error; /* the errno of the latest attempt to write the report, or 0 */
	char cut_short[48];
} output;

static pid_t writing_process;

struct held_back {
	sigset_t signals;
	int cancel_state, saved_errno;
};

/*
 * Signals are blocked while the lock is held, because their handlers may wait for the saver or
 * call exit(), and both need the lock.
 */
static void lock_output(struct held_back *held)
{
	sigset_t all;

	held->saved_errno = errno;
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &held->signals);
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &held->cancel_state);
	pthread_mutex_lock(&output.lock);
}

static void unlock_output(const struct held_back *held)
{
	sigset_t too_large;

	pthread_mutex_unlock(&output.lock);
	/* A write beyond RLIMIT_FSIZE also sends SIGXFSZ, which would kill the program. */
	sigemptyset(&too_large);
	sigaddset(&too_large, SIGXFSZ);
	if (!sigismember(&held->signals, SIGXFSZ))
		sigtimedwait(&too_large, NULL, &(struct timespec){ 0 });
	pthread_setcancelstate(held->cancel_state, NULL);
	pthread_sigmask(SIG_SETMASK, &held->signals, NULL);
	errno = held->saved_errno;
}

static void say_dropped(const struct dropped_event *dropped, const char *where)
{
	papi_print_line(stderr, "PAPI-HL Warning: \"%s\" of %s is not counted%s: %s", dropped->name,
			dropped->variable, where, dropped->reason);
}

/*
 * Rank 0 names the events that were left out, at its first region. Another rank speaks only of
 * those that rank 0 has not named, as on a node of another type. It waits with that until its exit,
 * because rank 0 may start later.
 */
static void name_dropped_events_of_later_rank(void)
{
	const struct launch *launch = &output.file.header.launch;
	bool stands_in =
		launch->rank == 1 && time(NULL) > launch->start.tv_sec + FIRST_RANK_SECONDS;
	char where[sizeof(launch->host) + 48];

	if (papi_launch_speaks_for_all(launch) || !output.file.exists)
		return;
	snprintf(where, sizeof(where), " in rank %ld on %s", launch->rank, launch->host);
	for (int i = 0; i < papi_plan.nr_dropped_listed; i++) {
		int is_named = papi_first_rank_dropped(output.file.place.directory,
						       papi_plan.dropped[i].name);

		if (!is_named || (is_named < 0 && stands_in))
			say_dropped(&papi_plan.dropped[i], where);
	}
}

/* A user who learns of this at the start can still fix it, or save the allocation. */
static void warn_of_no_journal(void)
{
	if (!output.has_warned)
		papi_print_line(
			stderr,
			"PAPI-HL Warning: regions cannot be saved in %s for now, and will be lost if the program is killed: %m",
			papi_plan.directory);
	output.has_warned = true;
}

void papi_output_begin(void)
{
	static bool has_named_dropped; /* a forked child inherits this with the plan */
	const struct launch *launch = &output.file.header.launch;
	struct rank_file parents = output.file;
	struct held_back held;

	/* In a forked child, the parent's saver may have held the lock. */
	output = (__typeof__(output)){ .lock = PTHREAD_MUTEX_INITIALIZER };
	lock_output(&held);
	papi_rank_file_init(&output.file, &parents);
	papi_rank_file_forget(&parents);
	for (int i = 0; i < papi_plan.nr_dropped_listed; i++) {
		if (!has_named_dropped && papi_launch_speaks_for_all(launch))
			say_dropped(&papi_plan.dropped[i], "");
	}
	has_named_dropped = true;
	/* All ranks write to one directory, so one warning about it is enough. */
	if (papi_plan.journal && papi_rank_file_ensure(&output.file) &&
	    papi_launch_speaks_for_all(launch))
		warn_of_no_journal();
	store_release(writing_process, getpid());
	unlock_output(&held);
}

bool papi_output_has_begun(void)
{
	return load_acquire(writing_process) == getpid();
}

static bool has_journal(void)
{
	return output.file.exists && strstr(output.file.place.name, JOURNAL_SUFFIX);
}

static bool has_report(void)
{
	return output.file.exists && !has_journal();
}

static void write_report(void)
{
	struct rank_file *file = &output.file;
	bool is_first = !output.is_finished;
	int error;

	output.is_finished = true;
	output.report_error = 0;
	if (!papi_rank_file_ensure(file) && !papi_rank_file_write_report(file)) {
		papi_cuts_mark_saved();
		return;
	}
	error = output.report_error = errno;
	/* The journal needs only the latest regions, so it may still fit where the report did not. */
	if (is_first && has_journal() && !papi_rank_file_append(file) &&
	    !papi_rank_file_sync(file)) {
		errno = error;
		papi_print_line(
			stderr,
			"PAPI-HL Error: no report was written in %s: %m; but all regions are in %s, which \"papi report\" reads",
			papi_plan.directory, file->place.name);
	} else {
		errno = error;
		papi_print_line(stderr, "PAPI-HL Error: no report was written in %s: %m",
				papi_plan.directory);
		papi_print_unsaved(&file->header.launch);
	}
	papi_cuts_mark_saved();
}

static void append_changes(void)
{
	const struct launch *launch = &output.file.header.launch;

	if (!papi_rank_file_ensure(&output.file) && !papi_rank_file_append(&output.file))
		output.is_unsynced = true;
	else if (output.file.exists || papi_launch_speaks_for_all(launch))
		warn_of_no_journal();
}

void papi_output_save(void)
{
	struct held_back held;

	lock_output(&held);
	if (papi_cuts_take())
		output.is_finished ? write_report() : append_changes();
	unlock_output(&held);
}

void papi_output_sync(void)
{
	struct held_back held;

	lock_output(&held);
	if (output.is_unsynced && !output.is_finished && has_journal() &&
	    papi_rank_file_sync(&output.file))
		warn_of_no_journal();
	output.is_unsynced = false;
	unlock_output(&held);
}

/* Returns 0, or -1 with errno set. Prints nothing, because the program gets the error. */
static int save_durably(void)
{
	struct rank_file *file = &output.file;
	bool has_changed;

	/* This comes first, because with a new file all regions count as changed. */
	if (papi_rank_file_ensure(file))
		return -1;
	has_changed = papi_cuts_take();
	if (!output.is_finished)
		return has_changed && papi_rank_file_append(file) ? -1 : papi_rank_file_sync(file);
	if ((has_changed || output.report_error) && papi_rank_file_write_report(file))
		return -1;
	output.report_error = 0;
	papi_cuts_mark_saved();
	return 0;
}

int PAPIX_hl_flush(void)
{
	struct held_back held;
	int error;

	if (!papi_output_has_begun())
		return PAPI_OK;
	lock_output(&held);
	error = save_durably() ? errno : 0;
	unlock_output(&held);
	return papi_output_result(error);
}

int papi_output_result(int error)
{
	if (!error)
		return PAPI_OK;
	errno = error;
	return papi_failf(PAPI_ESYS, "the regions cannot be saved in %s: %m", papi_plan.directory);
}

void papi_output_inspect(void (*inspect)(void *data), void *data)
{
	struct held_back held;

	lock_output(&held);
	papi_cuts_take();
	inspect(data);
	unlock_output(&held);
}

void papi_output_finish_for_signal(int number)
{
	struct held_back held;

	lock_output(&held);
	/* A signal during the exit handlers changes the report that the first of them has written. */
	if (papi_cuts_take() || !output.is_finished || (has_report() && !*output.cut_short)) {
		snprintf(output.cut_short, sizeof(output.cut_short), "the process was ended by %s",
			 number == SIGTERM ? "SIGTERM" :
			 number == SIGINT  ? "SIGINT" :
					     "SIGHUP");
		output.file.header.cut_short = output.cut_short;
		write_report();
	}
	unlock_output(&held);
}

int papi_output_finish(void)
{
	struct held_back held;
	bool is_first;
	int error;

	lock_output(&held);
	is_first = !output.is_finished;
	if (papi_cuts_take() || is_first) {
		/* papi_cycles_keep_time() reads sysfs, which before the exit would count as I/O. */
		output.file.header.distrusts_cycles =
			papi_plan.time_from_cycles && !papi_cycles_keep_time();
		write_report();
	}
	if (is_first)
		name_dropped_events_of_later_rank();
	if (is_first && has_report())
		papi_plan_say(&papi_plan, "Info: the report is %s/%s", papi_plan.directory,
			      output.file.place.name);
	error = output.report_error;
	unlock_output(&held);
	return error;
}

/* Signals stay unblocked here, because a pager may hold up the output for any time. */
void papi_output_print(void)
{
	fputs("\n\nPAPI-HL Output:\n", stdout);
	fflush(stdout);
	pthread_mutex_lock(&output.lock);
	papi_rank_file_print(&output.file, fileno(stdout));
	pthread_mutex_unlock(&output.lock);
}

bool papi_output_has_peers(void)
{
	return papi_launch_is_parallel(&output.file.header.launch);
}
