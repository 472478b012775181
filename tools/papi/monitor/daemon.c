// SPDX-License-Identifier: BSD-3-Clause
#include <errno.h>
#include <malloc.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/signalfd.h>
#include <sys/stat.h>

#include "control.h"
#include "daemon.h"
#include "files.h"
#include "server.h"
#include "state.h"
#include "streams.h"
#include "text.h"

/* After a cgroup has changed, a waiting job is looked at after this time, and then ever more rarely. */
#define FIRST_LOOK_NSEC 2000000
#define KEPT_HEAP_SIZE (8 << 20)

struct output {
	const char *path; /* NULL for none */
	bool is_failing;
};

struct daemon {
	struct monitor *monitor;
	struct server server;
	struct output outputs[2];
	int signals, control; /* @control is -1 without a run directory */
	long long changed_nsec; /* when a cgroup last came or went */
};

static bool is_file(const struct output *output)
{
	return output->path && strcmp(output->path, STANDARD_OUTPUT) != 0;
}

/* A collector would read an old file again and again, as counters that stand still. */
static void remove_output(const struct output *output)
{
	struct stat status;

	if (is_file(output) && !lstat(output->path, &status) && S_ISREG(status.st_mode))
		unlink(output->path);
}

static void write_output(struct output *output, const char *text)
{
	bool was_failing = output->is_failing;

	if (!is_file(output)) {
		fputs(text, stdout);
		output->is_failing = !flush_output();
		return;
	}
	output->is_failing = !write_private_file(output->path, text);
	if (output->is_failing && !was_failing)
		warn_text("cannot write %s: %m%s; trying again in each interval", output->path,
			  errno == EROFS ? " (the service needs ReadWritePaths= for it)" : "");
	if (output->is_failing)
		remove_output(output);
	else if (was_failing)
		warn_text("%s is written again", output->path);
}

static void publish(struct daemon *daemon)
{
	char *page = NULL;

	if (daemon->server.program || daemon->outputs[FORMAT_PROMETHEUS].path)
		page = export_monitor(daemon->monitor, FORMAT_PROMETHEUS);
	serve_page(&daemon->server, page);
	if (daemon->outputs[FORMAT_PROMETHEUS].path)
		write_output(&daemon->outputs[FORMAT_PROMETHEUS], page);
	free(page);
	if (!daemon->outputs[FORMAT_INFLUX].path)
		return;
	page = export_monitor(daemon->monitor, FORMAT_INFLUX);
	write_output(&daemon->outputs[FORMAT_INFLUX], page);
	free(page);
}

/* Follow the jobs and answer requests until @deadline. Returns false if a signal has come first. */
static bool wait_until(struct daemon *daemon, long long deadline)
{
	struct monitor *monitor = daemon->monitor;

	do {
		struct pollfd fds[] = { { .fd = daemon->signals, POLLIN },
					{ .fd = monitor->jobs.watches.fd, POLLIN },
					{ .fd = daemon->control, POLLIN } };
		long long now = monotonic_nsec(), left = MAX(deadline - now, 0), nsec = left;

		if (has_waiting_job(&monitor->jobs))
			nsec = MIN(left, MAX(FIRST_LOOK_NSEC, (now - daemon->changed_nsec) / 4));
		if (ppoll(fds, ARRAY_SIZE(fds),
			  &(struct timespec){ (time_t)(nsec / NSEC_PER_SEC),
					      (long)(nsec % NSEC_PER_SEC) },
			  NULL) < 0 &&
		    errno != EINTR)
			err(EXIT_FAILURE, "cannot wait");
		if (fds[1].revents)
			daemon->changed_nsec = monotonic_nsec();
		if (fds[1].revents || nsec < left)
			follow_jobs(monitor, false);
		if (fds[2].revents)
			answer_request(monitor, daemon->control);
		else if (fds[0].revents)
			return false;
	} while (monotonic_nsec() < deadline);
	return true;
}

/*
 * Intervals end at multiples of their length by the wall clock. So all nodes of a parallel job are
 * interrupted at the same moment, and do not wait for each other in turn.
 */
static long long next_deadline(long long interval)
{
	long long left = interval - nsec_by(CLOCK_REALTIME) % interval;

	return monotonic_nsec() + left + (left < interval / 10 ? interval : 0);
}

static void init_daemon(struct daemon *daemon, struct monitor *monitor)
{
	sigset_t signals;

	*daemon = (struct daemon){ .monitor = monitor,
				   .control = -1,
				   .changed_nsec = monotonic_nsec() };
	sigemptyset(&signals);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGHUP);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	daemon->signals = signalfd(-1, &signals, SFD_CLOEXEC);
	if (daemon->signals < 0)
		err(EXIT_FAILURE, "cannot wait for signals");
}

int run_monitor_daemon(struct monitor *monitor)
{
	const struct monitor_settings *settings = monitor->settings;
	char *problem = claim_run_directory(settings->run_directory);
	static struct daemon daemon;

	if (problem)
		exit_with_text("%s", problem);
	/* Keep the memory of the exported text for the next interval, to spare the page faults. */
	mallopt(M_MMAP_THRESHOLD, KEPT_HEAP_SIZE);
	mallopt(M_TRIM_THRESHOLD, KEPT_HEAP_SIZE);
	init_daemon(&daemon, monitor);
	daemon.outputs[FORMAT_PROMETHEUS].path = settings->prometheus_file;
	daemon.outputs[FORMAT_INFLUX].path = settings->influx_file;
	start_server(&daemon.server, settings);
	daemon.control = open_control_socket(settings->run_directory);
	resume_monitor(monitor);
	while (!ferror(stdout) &&
	       wait_until(&daemon, next_deadline(llround(settings->interval * 1e9)))) {
		close_monitor_interval(monitor);
		publish(&daemon);
		adapt_monitor(monitor);
	}
	close_monitor_interval(monitor);
	save_monitor_state(monitor);
	close_control_socket(settings->run_directory, daemon.control);
	for (size_t i = 0; i < ARRAY_SIZE(daemon.outputs); i++)
		remove_output(&daemon.outputs[i]);
	stop_server(&daemon.server);
	return EXIT_SUCCESS;
}

char *run_monitor_once(struct monitor *monitor, enum export_format format, bool may_resume)
{
	const struct monitor_settings *settings = monitor->settings;
	char *problem = may_resume ? claim_run_directory(settings->run_directory) : NULL;
	bool resumes = may_resume && !problem;
	struct daemon daemon;

	if (problem)
		warn_text("the totals start from 0: %s", problem);
	free(problem);
	init_daemon(&daemon, monitor);
	if (resumes)
		resume_monitor(monitor);
	else
		start_monitor(monitor);
	wait_until(&daemon, monotonic_nsec() + llround(settings->interval * 1e9));
	close_monitor_interval(monitor);
	if (resumes)
		save_monitor_state(monitor);
	return export_monitor(monitor, format);
}
