// SPDX-License-Identifier: BSD-3-Clause
/*
 * A program whose call stacks are known, for building with -O2 -fopenmp. Its arguments are a number
 * of page faults, and then ways to reach leaf(), which takes so many faults each time:
 *
 *   split       outer() calls often() three times and seldom() once; often() has an inlined helper
 *   libc        through qsort()
 *   realigned   through a frame with a variable size and a large alignment
 *   signal      in a signal handler
 *   thread      in a thread
 *   openmp      in each of the two threads of a parallel region
 *   deep N      below N frames of descend(), of about 300 bytes each
 *   bare        through assembly that has no unwind table, and leaves the frame pointer alone
 *   jit         through generated code, which it names in /tmp/perf-PID.map; then prints its pid
 *   trampoline  the same, with the code that "python -X perf" generates
 *   await FILE  sleep until FILE exists
 *
 * These are for a clock or for cycles instead:
 *
 *   libm N      call exp() N times
 *   vdso N      call clock_gettime() N times
 */
#include <err.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "../work.h"

#define FRAME __attribute__((noinline, noclone))
/* After a call, this keeps the compiler from turning the call into a jump. */
#define KEEP_FRAME() asm volatile("" ::: "memory")

static struct work unit;

static void FRAME leaf(void)
{
	WORK(unit, 1);
}

static inline __attribute__((always_inline)) void helper(void)
{
	leaf();
	KEEP_FRAME();
}

static void FRAME often(void)
{
	helper(); /* the line of the inlined call */
}

static void FRAME seldom(void)
{
	leaf();
	asm volatile("nop");
}

static void FRAME outer(void)
{
	for (int i = 0; i < 3; i++)
		often();
	seldom();
	KEEP_FRAME();
}

static int FRAME compare(const void *a, const void *b)
{
	leaf();
	return a < b;
}

static void FRAME realigned(size_t size)
{
	char aligned[64] __attribute__((aligned(64))), variable[size];

	asm volatile("" : : "r"(aligned), "r"(variable) : "memory");
	leaf();
	KEEP_FRAME();
}

static void FRAME handler(int signal)
{
	leaf();
	asm volatile("" : : "r"(signal));
}

static void *FRAME in_thread(void *unused)
{
	leaf();
	return unused;
}

static void FRAME in_parallel(void)
{
#pragma omp parallel num_threads(2)
	{
		leaf();
		KEEP_FRAME();
	}
	KEEP_FRAME();
}

static void FRAME descend(long depth)
{
	char room[256];

	asm volatile("" : : "r"(room) : "memory");
	if (depth > 1)
		descend(depth - 1);
	else
		leaf();
	KEEP_FRAME();
}

/* Each calls its argument. The templates are copied; the first keeps a frame pointer. */
void bare(void (*function)(void));
extern const char template[], trampoline[], templates_end[];

#if defined(__aarch64__)
#define BARE_CODE "str x30, [sp, -16]!; blr x0; ldr x30, [sp], 16; ret"
#define JIT_CODE "stp x29, x30, [sp, -16]!; mov x29, sp; blr x0; ldp x29, x30, [sp], 16; ret"
#define TRAMPOLINE_CODE JIT_CODE
#else
#define BARE_CODE "push %rbx; call *%rdi; pop %rbx; ret"
#define JIT_CODE "push %rbp; mov %rsp, %rbp; call *%rdi; pop %rbp; ret"
#define TRAMPOLINE_CODE "sub $8, %rsp; call *%rdi; add $8, %rsp; ret"
#endif

asm(".pushsection .text; .p2align 4; .type bare, %function\n"
    "bare: " BARE_CODE "; .size bare, . - bare\n"
    "template: " JIT_CODE "\n"
    "trampoline: " TRAMPOLINE_CODE "\n"
    "templates_end: .popsection");

static void FRAME run_generated_code(const char *start, const char *end)
{
	size_t size = end - start;
	char *code = mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char path[32];
	FILE *map;

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	map = fopen(path, "a");
	if (!map || code == MAP_FAILED)
		err(EXIT_FAILURE, "cannot generate code");
	memcpy(code, start, size);
	__builtin___clear_cache(code, code + size);
	fprintf(map, "%p %zx compiled just; in time 2\r\n", code, size);
	fclose(map);
	((void (*)(void (*)(void)))code)(leaf);
	printf("%d\n", getpid());
	fflush(stdout);
}

static void await(const char *path)
{
	while (access(path, F_OK))
		usleep(10000);
}

static void FRAME call_libm(long count)
{
	static volatile double sum;

	for (long i = 0; i < count; i++)
		sum += exp((double)(i % 1000) / 100);
}

static void FRAME call_vdso(long count)
{
	struct timespec time;

	for (long i = 0; i < count; i++)
		clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
}

/* The kernel's copy of a stack ends at a page that has never been touched. */
static void FRAME touch_stack(void)
{
	char room[72 * 1024];

	explicit_bzero(room, sizeof(room));
}

int main(int argc, char **argv)
{
	pthread_t thread;
	int pair[2] = { 0 };

	touch_stack();
	unit.amount = argc > 1 ? atol(argv[1]) : 0;
	for (char **next = argv + 2, *step; next < argv + argc && (step = *next++);) {
		if (!strcmp(step, "split"))
			outer();
		else if (!strcmp(step, "libc"))
			qsort(pair, 2, sizeof(*pair), compare);
		else if (!strcmp(step, "realigned"))
			realigned(100 + argc);
		else if (!strcmp(step, "signal") && signal(SIGUSR1, handler) != SIG_ERR)
			raise(SIGUSR1);
		else if (!strcmp(step, "thread") && !pthread_create(&thread, NULL, in_thread, NULL))
			pthread_join(thread, NULL);
		else if (!strcmp(step, "openmp"))
			in_parallel();
		else if (!strcmp(step, "deep"))
			descend(atol(*next++));
		else if (!strcmp(step, "bare"))
			bare(leaf);
		else if (!strcmp(step, "jit"))
			run_generated_code(template, trampoline);
		else if (!strcmp(step, "trampoline"))
			run_generated_code(trampoline, templates_end);
		else if (!strcmp(step, "await"))
			await(*next++);
		else if (!strcmp(step, "libm"))
			call_libm(atol(*next++));
		else if (!strcmp(step, "vdso"))
			call_vdso(atol(*next++));
		else
			errx(EXIT_FAILURE, "there is no step \"%s\"", step);
	}
	return EXIT_SUCCESS;
}
