// SPDX-License-Identifier: BSD-3-Clause
/* A child process that does nothing but say which signals it has received. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "signal_witness.h"
#include "tool.h"

/* Slurm signals the processes of a job one after another, so the witness's turn may come later. */
#define PATIENCE_NS 50000000
/* The witness does not answer if someone has stopped it. */
#define ANSWER_TIMEOUT_MS 1000

static pid_t witness;
static int channel = -1;

/* "pkill papi" and "pkill -f" must miss the witness, as they miss the command. */
static void hide_name(char *const *command)
{
	while (command[1])
		command++;
	memset(program_invocation_name, 0, strchr(*command, '\0') - program_invocation_name);
	prctl(PR_SET_NAME, "signal-witness");
}

static void __attribute__((noreturn)) answer_questions(int fd)
{
	sigset_t signals;
	int signal;

	sigfillset(&signals);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	for (int standard = STDIN_FILENO; standard <= STDERR_FILENO; standard++) {
		if (standard != fd)
			close(standard);
	}
	while (TEMP_FAILURE_RETRY(recv(fd, &signal, sizeof(signal), 0)) == sizeof(signal)) {
		bool has_it;

		sigemptyset(&signals);
		sigaddset(&signals, signal);
		has_it = sigtimedwait(&signals, NULL, &(struct timespec){ 0, PATIENCE_NS }) > 0;
		send(fd, &has_it, sizeof(has_it), MSG_NOSIGNAL);
	}
	_exit(EXIT_SUCCESS);
}

/* Without a witness, every signal counts as one for papi alone. */
void start_signal_witness(char *const *command)
{
	int ends[2];

	if (witness || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return;
	witness = fork();
	if (!witness) {
		close(ends[0]);
		hide_name(command);
		answer_questions(ends[1]);
	}
	close(ends[1]);
	channel = ends[0];
	atexit(stop_signal_witness);
}

bool has_signal_witness(void)
{
	return witness > 0;
}

void stop_signal_witness(void)
{
	if (!has_signal_witness())
		return;
	shutdown(channel, SHUT_RDWR);
	waitpid(witness, NULL, WUNTRACED);
	witness = -1;
}

bool was_signal_witnessed(int signal)
{
	struct pollfd answer = { channel, POLLIN, 0 };
	bool has_it = false;

	if (!has_signal_witness() || send(channel, &signal, sizeof(signal), MSG_NOSIGNAL) < 0)
		return false;
	if (TEMP_FAILURE_RETRY(poll(&answer, 1, ANSWER_TIMEOUT_MS)) > 0)
		recv(channel, &has_it, sizeof(has_it), 0);
	else
		shutdown(channel, SHUT_RDWR);
	return has_it;
}
