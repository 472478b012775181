// SPDX-License-Identifier: BSD-3-Clause
/* Making a stream and connecting a set to it, with one call short of memory. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "faults.h"

static int make_stream(int fd, int proof)
{
	return call(fd, PAPI_IOC_STREAM, STREAM(.data_size = PAPI_MIN_STREAM_SIZE));
}

static int connect_set(int fd, int proof)
{
	return call(fd, PAPI_IOC_CONNECT,
		    CONNECT(.flags = PAPI_CONNECT_SIDE_BAND | PAPI_CONNECT_USER_FRAMES,
			    .stream_fd = fd, .proof_fd = proof, .max_frames = 8));
}

static int add_sampler(int fd, int proof)
{
	struct papi_ioc_add add = stream_faults_request();

	return call(fd, PAPI_IOC_ADD, &add);
}

static int (*const steps[])(int fd, int proof) = { make_stream, connect_set, add_sampler };

/* Returns whether the step has an nth allocation. A step that has failed must succeed next time. */
static bool live(pid_t target, int proof, int short_step, int n, int *refusals)
{
	bool took_place = false;
	int fd = open_device();

	require(!call(fd, PAPI_IOC_CREATE, CREATE(.target = target, .capacity = 1)));
	for (int i = 0; i < NR_OF(steps); i++) {
		if (i == short_step) {
			int error;

			shortage_begins(FROM_NTH_ON, n);
			error = steps[i](fd, proof);
			took_place = shortage_ends(FROM_NTH_ON);
			if (!error)
				continue;
			require(took_place && error == ENOMEM);
			++*refusals;
		}
		require(!steps[i](fd, proof));
	}
	close(fd);
	return took_place;
}

static void wait_for_ever(void *unused)
{
	pause();
}

void fail_in_streams(void)
{
	pid_t target = start_child(wait_for_ever, NULL);
	int keeper = keep_side_band_hooks(), proof;
	bool all_refused = true;
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/mem", target);
	proof = open(path, O_RDONLY);
	/* Room for two streams: a charge that is not given back ends in EDQUOT. */
	write_text(PARAMETERS "max_user_kib", "44");
	for (int i = 0; i < NR_OF(steps); i++) {
		int refusals = 0;

		for (int n = 1; live(target, proof, i, n, &refusals); n++)
			;
		all_refused &= refusals > 0;
	}
	verdict(all_refused,
		"a set stays as it was when a stream or its connection finds no memory");
	write_text(PARAMETERS "max_user_kib", "1048576");
	close(proof);
	close(keeper);
	kill(target, SIGKILL);
	waitpid(target, NULL, 0);
}
