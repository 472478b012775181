// SPDX-License-Identifier: BSD-3-Clause
/* The registers, stack copies and call chains of a stream's samples, at known page faults. */
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "records.h"

#define unchecked __attribute__((noinline, noclone, no_sanitize("address", "undefined")))

#if HAS_STACK_COPIES

#define STACK_PAGES 4
#define DEPTH 20

/*
 * Call with the page in the first argument. Sets the stack pointer to the second, and every register
 * that it does not need to 0x100 plus its DWARF number; writes to the page; and exits.
 */
void fault_with_known_registers(void *page, void *stack_pointer);
extern const char known_fault[];

#if defined(__x86_64__)
#define PAGE_REGISTER 5
#define PERF_COPY_SLACK 0
__asm__(".pushsection .text\n.globl fault_with_known_registers, known_fault\n"
	"fault_with_known_registers: mov %rsi, %rsp\n"
	".set number, 0x100\n"
	".irp name, rax, rdx, rcx, rbx, rsi, rdi, rbp, rsp, r8, r9, r10, r11, r12, r13, r14, r15\n"
	".if number != 0x105 && number != 0x107\n mov $number, %\\name\n .endif\n"
	".set number, number + 1\n"
	".endr\n"
	"known_fault: movb $1, (%rdi)\n"
	"xor %edi, %edi; mov $231, %eax; syscall\n"
	".popsection\n");
#else
#define PAGE_REGISTER 0
/* The kernel copies in blocks, and gives up the last ones when it meets an unreadable page. */
#define PERF_COPY_SLACK 128
__asm__(".pushsection .text\n.globl fault_with_known_registers, known_fault\n"
	"fault_with_known_registers: mov sp, x1\n"
	".irp n, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30\n"
	"mov x\\n, 0x100 + \\n\n"
	".endr\n"
	"known_fault: strb w1, [x0]\n"
	"mov x0, 0; mov x8, 94; svc 0\n"
	".popsection\n");
#endif

/* A stack full of known bytes, with an unreadable page above it. */
static struct {
	char *page, *top;
	size_t depth;
} scene;

static void fault_on_known_stack(void *unused)
{
	fault_with_known_registers(scene.page, scene.top - scene.depth);
}

static const PAPIX_record_t *sample_with_depth(unsigned int stack_size, size_t depth)
{
	char *stack = fresh_pages(STACK_PAGES + 1);

	scene.page = fresh_pages(1);
	scene.top = page_in(stack, STACK_PAGES);
	scene.depth = depth;
	for (char *byte = stack; byte < scene.top; byte++)
		*byte = (char)((byte - stack) % 251);
	assert_int_equal(mprotect(scene.top, getpagesize(), PROT_NONE), 0);
	forget_records();
	record_faults(stream_with(.stack_size = stack_size), fault_on_known_stack, NULL);
	assert_non_null(sample_at(scene.page));
	return sample_at(scene.page);
}

static void the_registers_are_in_dwarf_order(void **state)
{
	const PAPIX_record_t *sample = sample_with_depth(64, 256);

	assert_non_null(sample->registers);
	assert_false(sample->flags & PAPIX_RECORD_32BIT);
	assert_int_equal(sample->address, (uintptr_t)known_fault);
	assert_int_equal(sample->registers[PAPIX_REGISTER_PC], (uintptr_t)known_fault);
	assert_int_equal(sample->registers[PAPIX_REGISTER_SP], (uintptr_t)scene.top - 256);
	assert_int_equal(sample->registers[PAGE_REGISTER], (uintptr_t)scene.page);
	for (int i = 0; i < PAPIX_REGISTER_PC; i++) {
		if (i != PAPIX_REGISTER_SP && i != PAGE_REGISTER)
			assert_int_equal(sample->registers[i], 0x100 + i);
	}
	assert_null(sample->user_frames);
}

static void assert_copy(unsigned int stack_size, size_t depth, size_t expected)
{
	const PAPIX_record_t *sample = sample_with_depth(stack_size, depth);

	if (expected == depth && !strcmp(PAPIX_backend(NULL), "perf"))
		assert_between(sample->stack_size, (double)expected - PERF_COPY_SLACK, expected);
	else
		assert_int_equal(sample->stack_size, expected);
	assert_memory_equal(sample->stack, scene.top - depth, sample->stack_size);
	assert_int_equal(!!(sample->flags & PAPIX_RECORD_STACK_CUT), expected < depth);
	assert_non_null(sample->registers);
}

static void a_copy_ends_with_the_stack_or_is_marked_as_cut(void **state)
{
	assert_copy(16384, 48, 48);
	assert_copy(16384, 9008, 9008);
	assert_copy(4104, 9008, 4104);
	assert_copy(16384, 0, 0);
}

static void fault_with_kernel_stack_pointer(void *page)
{
	fault_with_known_registers(page, (void *)-8192L);
}

static void a_stack_pointer_into_the_kernel_gives_no_copy(void **state)
{
	char *page = fresh_pages(1);

	record_faults(stream_with(.stack_size = 4096), fault_with_kernel_stack_pointer, page);
	assert_non_null(sample_at(page));
	assert_int_equal(sample_at(page)->stack_size, 0);
}

static unchecked void touch_under_marker(void *page, unsigned int number)
{
	volatile uint64_t marker[64];

	for (int i = 0; i < NR_OF(marker); i++)
		marker[i] = 0x5ca1ab1e00000000 + number;
	touch(page);
	(void)marker[0];
}

/* The stream holds a few samples, so they wrap around its end at ever new offsets. */
static void stacks_stay_whole_around_the_end_of_the_buffer(void **state)
{
	PAPIX_stream_t *stream = stream_with(.stack_size = 1000, .capacity = 65536);
	const int count = 500;
	char *pages = fresh_pages(count);
	int set = bound_set();

	run_on_cpu(sched_getcpu());
	assert_ok(PAPIX_set_stream(set, stream));
	assert_ok(add_sampled(set, FAULTS, 1, 0));
	for (int i = 0; i < count; i += 10) {
		assert_ok(PAPI_start(set));
		for (int j = i; j < i + 10; j++)
			touch_under_marker(page_in(pages, j), j);
		stop_sampling(set);
		collect(stream);
	}
	for (int i = 0; i < count; i++) {
		const PAPIX_record_t *sample = sample_at(page_in(pages, i));
		uint64_t marker[64];

		for (int j = 0; j < NR_OF(marker); j++)
			marker[j] = 0x5ca1ab1e00000000 + i;
		assert_non_null(sample);
		assert_non_null(memmem(sample->stack, sample->stack_size, marker, sizeof(marker)));
	}
}

static uintptr_t *return_address; /* shared with the child */

/* Asking for the frame's address makes the compiler keep a frame pointer. */
static unchecked void descend(char *page, int depth)
{
	void *volatile frame = __builtin_frame_address(0);

	if (depth) {
		descend(page, depth - 1);
	} else {
		*return_address = (uintptr_t)__builtin_return_address(0);
		*(volatile char *)page = 1;
	}
	(void)frame;
}

static void fault_deep_down(void *page)
{
	descend(page, DEPTH);
}

static const PAPIX_record_t *sample_deep_down(PAPIX_stream_t *stream)
{
	char *page = fresh_pages(1);

	return_address = mmap(NULL, sizeof(*return_address), PROT_READ | PROT_WRITE,
			      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	forget_records();
	record_faults(stream, fault_deep_down, page);
	assert_non_null(sample_at(page));
	return sample_at(page);
}

static void a_call_chain_has_every_frame_or_is_marked_as_cut(void **state)
{
	const PAPIX_record_t *sample = sample_deep_down(
		stream_with(.flags = PAPIX_STREAM_USER_FRAMES | PAPIX_STREAM_KERNEL_FRAMES,
			    .stack_size = 64));

	assert_true(sample->nr_user_frames > DEPTH + 1);
	assert_int_equal(sample->user_frames[0], sample->address);
	for (int i = 1; i <= DEPTH; i++)
		assert_int_equal(sample->user_frames[i], *return_address);
	assert_int_not_equal(sample->user_frames[DEPTH + 1], *return_address);
	assert_int_equal(sample->nr_kernel_frames, 0);
	assert_int_equal(sample->stack_size, 64);
	assert_int_equal(!!(sample->flags & PAPIX_RECORD_FRAMES_CUT),
			 sample->nr_user_frames >= 127);

	sample = sample_deep_down(stream_with(.flags = PAPIX_STREAM_USER_FRAMES, .max_frames = 7));
	assert_int_equal(sample->nr_user_frames, 7);
	assert_true(sample->flags & PAPIX_RECORD_FRAMES_CUT);
	assert_null(sample->registers);
}

#endif

static void the_kernels_limit_on_frames_is_given_back(void **state)
{
	PAPIX_stream_options_t options = { .flags = PAPIX_STREAM_USER_FRAMES,
					   .max_frames = 100000 };
	char *page = fresh_pages(1);
	PAPIX_stream_t *stream;

	assert_ok(PAPIX_open_stream(&stream, &options, sizeof(options)));
	assert_between(options.max_frames, 1, 1024);
	record_faults(stream, touch, page);
	assert_non_null(sample_at(page));
	assert_between(sample_at(page)->nr_user_frames, 1, options.max_frames);
	assert_int_equal(sample_at(page)->user_frames[0], sample_at(page)->address);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
#if HAS_STACK_COPIES
		stream_test(the_registers_are_in_dwarf_order),
		stream_test(a_copy_ends_with_the_stack_or_is_marked_as_cut),
		stream_test(a_stack_pointer_into_the_kernel_gives_no_copy),
		stream_test(stacks_stay_whole_around_the_end_of_the_buffer),
		stream_test(a_call_chain_has_every_frame_or_is_marked_as_cut),
#endif
		stream_test(the_kernels_limit_on_frames_is_given_back),
	};

	return cmocka_run_group_tests_name("stacks", tests, NULL, NULL);
}
