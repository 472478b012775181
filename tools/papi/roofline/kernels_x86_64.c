// SPDX-License-Identifier: BSD-3-Clause
/*
 * The kernels for x86-64. Each is one block of assembly, loops included, so that neither the
 * compiler's options nor a sanitizer can change it.
 */
#include "kernels.h"

#if defined(__x86_64__) && defined(__LP64__)

/* Enough for two pipes with a latency of seven cycles. Registers 14 and 15 hold the operands. */
#define ACCUMULATORS 14

/* clang-format off */

/* Repeat @code for each number in @list, which @code calls \n. */
#define EACH(list, code) ".irp n," list "\n" code "\n.endr\n"
#define EVEN "0,2,4,6,8,10,12"
#define ODD "1,3,5,7,9,11,13"

#define CLOBBERS "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", \
	"xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15", "cc", "memory"

/*
 * Most macros take an encoding, SSE or VEX, and the name of a kind of register, such as "ymm". SSE
 * instructions have two operands. VEX ones have three, and slow later SSE code unless vzeroupper
 * follows them.
 */
#define SSE_MOVE "movaps "
#define SSE_APPLY(operation, source, target) operation " " source ", " target "\n"
#define SSE_END ""
#define VEX_MOVE "vmovaps "
#define VEX_APPLY(operation, source, target) "v" operation " " source ", " target ", " target "\n"
#define VEX_END "vzeroupper\n"

#define COMPUTE(name, encoding, reg, first, second, body)					\
static void name(const struct operands *operands, union vector *results, long iterations)	\
{												\
	asm volatile(encoding##_MOVE "(%[x]), %%" reg "14\n"					\
		     encoding##_MOVE "(%[y]), %%" reg "15\n"					\
		     EACH(EVEN "," ODD, encoding##_MOVE "(%[one]), %%" reg "\\n")		\
		     ".p2align 6\n"								\
		     "1:\n"									\
		     body									\
		     "dec %[iterations]\n"							\
		     "jnz 1b\n"									\
		     EACH(EVEN "," ODD, encoding##_MOVE "%%" reg "\\n, \\n*256(%[results])")	\
		     encoding##_END								\
		     : [iterations] "+&r"(iterations)						\
		     : [one] "r"(&operands->one), [x] "r"(&operands->first),			\
		       [y] "r"(&operands->second), [results] "r"(results)			\
		     : CLOBBERS);								\
}

#define FUSED(name, reg, type)									\
	COMPUTE(name, VEX, reg, four_ulps, half,						\
		EACH(EVEN "," ODD, "vfmadd231" type " %%" reg "14, %%" reg "15, %%" reg "\\n"))

/* A processor without FMA has one pipe for additions and one for multiplications. */
#define SEPARATE(name, encoding, reg, type)							\
	COMPUTE(name, encoding, reg, ulp, one_plus_ulp,						\
		EACH(EVEN, encoding##_APPLY("add" type, "%%" reg "14", "%%" reg "\\n"))		\
		EACH(ODD, encoding##_APPLY("mul" type, "%%" reg "15", "%%" reg "\\n")))

FUSED(fused_scalar_double, "xmm", "sd")
FUSED(fused_scalar_single, "xmm", "ss")
FUSED(fused_128_double, "xmm", "pd")
FUSED(fused_128_single, "xmm", "ps")
FUSED(fused_256_double, "ymm", "pd")
FUSED(fused_256_single, "ymm", "ps")
FUSED(fused_512_double, "zmm", "pd")
FUSED(fused_512_single, "zmm", "ps")
SEPARATE(separate_scalar_double, SSE, "xmm", "sd")
SEPARATE(separate_scalar_single, SSE, "xmm", "ss")
SEPARATE(separate_128_double, SSE, "xmm", "pd")
SEPARATE(separate_128_single, SSE, "xmm", "ps")
SEPARATE(separate_256_double, VEX, "ymm", "pd")
SEPARATE(separate_256_single, VEX, "ymm", "ps")

static const union vector zeros, ones = { .words = { 1, 1, 1, 1, 1, 1, 1, 1 } };

/* Registers 0 to 7 start at zero, and their sum is the result. Register 15 has a 1 in each word. */
#define STREAM(name, encoding, reg, size, body)							\
static void name(char *start, size_t bytes, long passes, union vector *sum)			\
{												\
	char *a, *b;										\
												\
	asm volatile(EACH("0,1,2,3,4,5,6,7", encoding##_MOVE "(%[zeros]), %%" reg "\\n")	\
		     encoding##_MOVE "(%[ones]), %%" reg "15\n"					\
		     "1:\n"									\
		     "mov %[start], %[a]\n"							\
		     "mov %[middle], %[b]\n"							\
		     ".p2align 6\n"								\
		     "2:\n"									\
		     body									\
		     "add $4*" size ", %[b]\n"							\
		     "add $4*" size ", %[a]\n"							\
		     "cmp %[middle], %[a]\n"							\
		     "jb 2b\n"									\
		     "dec %[passes]\n"								\
		     "jnz 1b\n"									\
		     EACH("1,2,3,4,5,6,7",							\
			  encoding##_APPLY("paddq", "%%" reg "\\n", "%%" reg "0"))		\
		     encoding##_MOVE "%%" reg "0, (%[sum])\n"					\
		     encoding##_END								\
		     : [a] "=&r"(a), [b] "=&r"(b), [passes] "+&r"(passes)			\
		     : [start] "r"(start), [middle] "r"(start + bytes), [sum] "r"(sum),		\
		       [zeros] "r"(&zeros), [ones] "r"(&ones)					\
		     : CLOBBERS);								\
}

/* The vector \n of the array a or b, counted from the current step. */
#define AT(array, size) "(\\n&3)*" size "(%[" array "])"

/* Add @addend to the vector at @place. */
#define RAISE(encoding, reg, place, addend)							\
	encoding##_MOVE place ", %%" reg "\\n\n"						\
	encoding##_APPLY("paddq", addend, "%%" reg "\\n")					\
	encoding##_MOVE "%%" reg "\\n, " place

#define STREAMS(bits, encoding, reg, size)							\
	STREAM(read_##bits, encoding, reg, size,						\
	       EACH("0,1,2,3", encoding##_APPLY("paddq", AT("a", size), "%%" reg "\\n"))	\
	       EACH("4,5,6,7", encoding##_APPLY("paddq", AT("b", size), "%%" reg "\\n")))	\
	STREAM(update_##bits, encoding, reg, size,						\
	       EACH("0,1,2,3", RAISE(encoding, reg, AT("a", size), "%%" reg "15"))		\
	       EACH("4,5,6,7", RAISE(encoding, reg, AT("b", size), "%%" reg "15")))		\
	STREAM(add_##bits, encoding, reg, size,							\
	       EACH("0,1,2,3", RAISE(encoding, reg, AT("a", size), AT("b", size))))

STREAMS(128, SSE, "xmm", "16")
STREAMS(256, VEX, "ymm", "32")
STREAMS(512, VEX, "zmm", "64")

#define FUSED_KERNELS(width) ACCUMULATORS, true, { fused_##width##_double, fused_##width##_single }
#define SEPARATE_KERNELS(width) \
	ACCUMULATORS, false, { separate_##width##_double, separate_##width##_single }
#define STREAM_KERNELS(bits) { read_##bits, update_##bits, add_##bits }

int native_instruction_sets(struct instruction_set sets[MAX_INSTRUCTION_SETS])
{
	/* These tests also ask whether the operating system saves the registers. */
	bool has_fma = __builtin_cpu_supports("fma"), has_avx = __builtin_cpu_supports("avx");
	bool has_avx2 = has_fma && __builtin_cpu_supports("avx2");
	const struct {
		bool is_used;
		struct instruction_set set;
	} choices[] = {
		{ has_fma, { "scalar", 0, FUSED_KERNELS(scalar), { NULL } } },
		{ !has_fma, { "scalar", 0, SEPARATE_KERNELS(scalar), { NULL } } },
		{ has_fma, { "SSE", 16, FUSED_KERNELS(128), STREAM_KERNELS(128) } },
		{ !has_fma, { "SSE", 16, SEPARATE_KERNELS(128), STREAM_KERNELS(128) } },
		{ has_avx2, { "AVX2", 32, FUSED_KERNELS(256), STREAM_KERNELS(256) } },
		{ has_fma && !has_avx2, { "AVX", 32, FUSED_KERNELS(256), { NULL } } },
		{ has_avx && !has_fma, { "AVX", 32, SEPARATE_KERNELS(256), { NULL } } },
		{ __builtin_cpu_supports("avx512f"),
		  { "AVX-512", 64, FUSED_KERNELS(512), STREAM_KERNELS(512) } },
	};
	int count = 0;

	for (size_t i = 0; i < sizeof(choices) / sizeof(*choices); i++) {
		if (choices[i].is_used)
			sets[count++] = choices[i].set;
	}
	return count;
}

/* clang-format on */

#endif
