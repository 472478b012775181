// SPDX-License-Identifier: BSD-3-Clause
/*
 * Usage: arrays TURNS
 * Follows pointers through arrays, for 105 * TURNS loads each. In the emulated processors, the small ones
 * fit the L1 cache, and the large ones fit no cache.
 */
#include <pthread.h>
#include <stdlib.h>

#define LINE_SIZE 64
#define SMALL (8 * 1024)
#define LARGE (4 * 1024 * 1024)

static _Alignas(LINE_SIZE) char small_array[SMALL], large_array[LARGE];
static long turns;

static void **link_lines(char *array, size_t size)
{
	for (size_t at = 0; at < size; at += LINE_SIZE)
		*(void **)(array + at) = array + (at + LINE_SIZE) % size;
	return (void **)array;
}

#define LOAD(pointer) (*(void *volatile *)(pointer))
#define FIVE_LOADS(pointer) LOAD(LOAD(LOAD(LOAD(LOAD(pointer)))))

#define SEVEN_TIMES(load, pointer) load(load(load(load(load(load(load(pointer)))))))
#define FIFTEEN_LOADS(pointer) FIVE_LOADS(FIVE_LOADS(FIVE_LOADS(pointer)))

/*
 * IBS picks among all operations, and the emulated one can fall into step with a loop. So nearly
 * all of a turn's operations are loads, and their number is a large prime.
 */
#define CHASE(start)                                             \
	do {                                                     \
		void *next = (start);                            \
                                                                 \
		for (long left = turns; left > 0; left--)        \
			next = SEVEN_TIMES(FIFTEEN_LOADS, next); \
	} while (0)

static void __attribute__((noinline)) hit(void **start)
{
	CHASE(start);
}

static void __attribute__((noinline)) miss(void **start)
{
	CHASE(start); /* the line that misses */
	asm volatile("nop");
}

static void *on_stack(void *unused)
{
	_Alignas(LINE_SIZE) char array[SMALL];

	hit(link_lines(array, SMALL));
	return unused;
}

int main(int argc, char **argv)
{
	/* The kernel merges the mappings of these two. */
	char *first = malloc(LARGE), *second = malloc(2 * LARGE), *on_heap = malloc(SMALL);
	pthread_t thread;

	if (argc != 2 || !first || !second || !on_heap)
		abort();
	turns = atol(argv[1]);
	hit(link_lines(small_array, SMALL));
	miss(link_lines(large_array, LARGE));
	hit(link_lines(on_heap, SMALL));
	miss(link_lines(first, LARGE));
	hit(link_lines(second, SMALL));
	return pthread_create(&thread, NULL, on_stack, NULL) || pthread_join(thread, NULL);
}
