// SPDX-License-Identifier: BSD-3-Clause
/* Starting the measured command, forwarding signals to it, and passing on its exit status. */
#include <errno.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <sys/xattr.h>

#include "child.h"
#include "rank_messages.h"
#include "signal_witness.h"
#include "task_status.h"
#include "tool.h"

#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127
#define DEFAULT_PATH "/bin:/usr/bin"

static struct {
	bool changed;
	sigset_t blocked, mask_before;
	struct sigaction sigchld_before;
} signals;

static void __attribute__((noreturn)) fail_to_run(const char *name, int cause)
{
	errx(cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, "cannot run \"%s\": %s", name,
	     cause == ENOENT && !strchr(name, '/') ? "there is no such command in PATH" :
						     strerror(cause));
}

/* Returns 0 or an errno. */
static int try_file(const char *path)
{
	struct stat status;

	if (stat(path, &status) || access(path, X_OK))
		return errno;
	return S_ISDIR(status.st_mode) ? EISDIR : 0;
}

/* Search PATH for @name. Returns its path as a new string, or NULL with an errno in *@cause. */
static char *search_path(const char *name, int *cause)
{
	const char *folder = getenv("PATH") ?: DEFAULT_PATH;

	for (*cause = ENOENT;; folder++) {
		int length = (int)strcspn(folder, ":");
		char *path = format_text("%.*s%s%s", length, folder, length ? "/" : "", name);
		int refusal = try_file(path);

		if (!refusal)
			return path;
		if (refusal == EACCES && !access(path, F_OK))
			*cause = refusal;
		free(path);
		folder += length;
		if (!*folder)
			return NULL;
	}
}

/* Returns the path of the command @name as a new string, or exits. */
static char *find_command(const char *name)
{
	char *path = NULL;
	int cause;

	if (!strchr(name, '/'))
		path = search_path(name, &cause);
	else if (!(cause = try_file(name)))
		path = format_text("%s", name);
	if (!path)
		fail_to_run(name, cause);
	return path;
}

void check_command(const char *name)
{
	free(find_command(name));
}

static bool may_gain_privileges(const char *path)
{
	struct statvfs mount;

	return !statvfs(path, &mount) && !(mount.f_flag & ST_NOSUID) &&
	       prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) != 1;
}

static bool changes_ids(const char *path)
{
	struct stat file;

	if (stat(path, &file))
		return false;
	return ((file.st_mode & S_ISUID) && file.st_uid != getuid()) ||
	       ((file.st_mode & S_ISGID) && (file.st_mode & S_IXGRP) && file.st_gid != getgid());
}

/*
 * Whether running @path gives this user capabilities. Root has all capabilities already. File
 * capabilities that belong to another user namespace do not apply, and are recognised by the
 * different size of their attribute.
 */
static bool adds_capabilities(const char *path)
{
	struct vfs_cap_data file;

	return geteuid() &&
	       getxattr(path, "security.capability", &file, sizeof(file)) == XATTR_CAPS_SZ_2 &&
	       (file.data[0].permitted || file.data[1].permitted);
}

#define COUNTING_ENDS ", so the kernel ends all counting of it; run papi as its owner"

const char *why_uncountable(const char *name)
{
	char *path = find_command(name);
	const char *why = NULL;

	if (access(path, R_OK))
		why = "this user may not read it" COUNTING_ENDS;
	else if (changes_ids(path) && may_gain_privileges(path))
		why = "it is setuid or setgid" COUNTING_ENDS;
	else if (adds_capabilities(path) && may_gain_privileges(path))
		why = "it has file capabilities" COUNTING_ENDS;
	free(path);
	return why;
}

/*
 * Not checked for root: root's command can change its IDs by a system call, and keep its counters.
 */
bool has_run_setuid(const struct child *child)
{
	struct task_status status = read_task_status(child->pid);

	return geteuid() && status.process &&
	       (status.saved_uid != geteuid() || status.saved_gid != getegid());
}

const sigset_t *block_signals(void)
{
	static const int wanted[] = { SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2 };
	struct sigaction hangup;
	sigset_t all;

	if (signals.changed)
		return &signals.blocked;
	signals.changed = true;
	sigemptyset(&signals.blocked);
	for (size_t i = 0; i < ARRAY_SIZE(wanted); i++)
		sigaddset(&signals.blocked, wanted[i]);
	/*
	 * Leave an ignored SIGHUP, as under nohup, unblocked: a blocked signal is queued even if
	 * ignored.
	 */
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaddset(&signals.blocked, SIGHUP);
	/* While SIGCHLD is ignored, the kernel discards children's statuses. */
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &signals.sigchld_before);
	all = signals.blocked;
	/* A failed write must not kill papi, which would leave the command running unattended. */
	sigaddset(&all, SIGPIPE);
	sigaddset(&all, SIGXFSZ);
	sigprocmask(SIG_BLOCK, &all, &signals.mask_before);
	return &signals.blocked;
}

bool asks_to_end(int signal)
{
	return signal == SIGINT || signal == SIGQUIT || signal == SIGTERM || signal == SIGHUP;
}

void forward_signal(const struct child *child, int signal, int si_code)
{
	/* sigqueue() cannot address a group. A child that has left papi's group may be missed. */
	if (signal != SIGCHLD && (si_code == SI_QUEUE || !was_signal_witnessed(signal) ||
				  getpgid(child->pid) != getpgrp()))
		kill(child->pid, signal);
}

static void __attribute__((noreturn)) exec_when_released(int channel, char *const *argv)
{
	char byte;

	if (signals.changed) {
		sigaction(SIGCHLD, &signals.sigchld_before, NULL);
		sigprocmask(SIG_SETMASK, &signals.mask_before, NULL);
	}
	/* Wait with recv(), because a read() would show in the command's I/O counts. */
	if (TEMP_FAILURE_RETRY(recv(channel, &byte, 1, 0)) == 1) {
		execvp(argv[0], argv);
		send(channel, &errno, sizeof(errno), MSG_NOSIGNAL);
	}
	_exit(EXIT_CANNOT_RUN);
}

void hold_child(struct child *child, char *const *argv)
{
	int ends[2];

	check_command(argv[0]);
	start_signal_witness(argv);
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		err(EXIT_FAILURE, "cannot start \"%s\"", argv[0]);
	*child = (struct child){ .pid = fork(), .channel = ends[0], .name = argv[0] };
	if (child->pid < 0)
		err(EXIT_FAILURE, "cannot start \"%s\"", argv[0]);
	if (!child->pid) {
		close(ends[0]);
		exec_when_released(ends[1], argv);
	}
	close(ends[1]);
}

/* If the child has been killed meanwhile, its status will say so. */
void release_child(const struct child *child)
{
	send(child->channel, "", 1, MSG_NOSIGNAL);
}

void check_exec(struct child *child)
{
	int cause;

	if (child->channel < 0)
		return;
	if (TEMP_FAILURE_RETRY(read(child->channel, &cause, sizeof(cause))) == sizeof(cause)) {
		/* hold_child() found the file, so what is missing is its interpreter. */
		if (cause == ENOENT)
			errx(EXIT_NOT_FOUND, "cannot run \"%s\": its interpreter is missing",
			     child->name);
		fail_to_run(child->name, cause);
	}
	close(child->channel);
	child->channel = -1;
	release_messages();
}

/*
 * papi dies of the same signal as the command, because a shell breaks out of a loop on Ctrl-C only
 * if its child was killed by SIGINT.
 */
int pass_status_on(int status)
{
	sigset_t fatal;

	if (!WIFSIGNALED(status))
		return WEXITSTATUS(status);
	fflush(NULL);
	stop_signal_witness();
	/* A core dump of papi would overwrite that of the command. */
	prctl(PR_SET_DUMPABLE, 0);
	signal(WTERMSIG(status), SIG_DFL);
	sigemptyset(&fatal);
	sigaddset(&fatal, WTERMSIG(status));
	sigprocmask(SIG_UNBLOCK, &fatal, NULL);
	raise(WTERMSIG(status));
	return 128 + WTERMSIG(status);
}
