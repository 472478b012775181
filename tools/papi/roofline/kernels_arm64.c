// SPDX-License-Identifier: BSD-3-Clause
/*
 * The kernels for arm64. Each is one block of assembly, loops included, so that neither the
 * compiler's options nor a sanitizer can change it.
 */
#include "kernels.h"

#if defined(__aarch64__) && defined(__LP64__)

#include <sys/auxv.h>
#include <sys/prctl.h>

/* A64FX needs the most: two pipes with a latency of nine cycles. 30 and 31 hold the operands. */
#define ACCUMULATORS 24

/* clang-format off */

/* Repeat @code for each number in @list. @code calls the number \n, or \n\() before a dot. */
#define EACH(list, code) ".irp n," list "\n" code "\n.endr\n"
#define ALL "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23"

#define CLOBBERS "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7", "v8", "v9", "v10", "v11", "v12", \
	"v13", "v14", "v15", "v16", "v17", "v18", "v19", "v20", "v21", "v22", "v23", "v30", "v31", \
	"cc", "memory"

/*
 * The kernels may change p0 without telling the compiler, which knows that register only if it
 * compiles for SVE: they are called through pointers, and no call preserves p0.
 */
#define SVE_START ".arch_extension sve\nptrue p0.b\n"

/* @reg names the registers for loads and stores: "q" or "z". */
#define COMPUTE(name, start, reg, multiply_add)							\
static void name(const struct operands *operands, union vector *results, long iterations)	\
{												\
	asm volatile(start									\
		     "ldr " reg "30, [%[x]]\n"							\
		     "ldr " reg "31, [%[y]]\n"							\
		     EACH(ALL, "ldr " reg "\\n, [%[one]]")					\
		     ".p2align 6\n"								\
		     "1:\n"									\
		     EACH(ALL, multiply_add)							\
		     "subs %[iterations], %[iterations], #1\n"					\
		     "b.ne 1b\n"								\
		     EACH(ALL, "str " reg "\\n, [%[results]]\n"					\
			       "add %[results], %[results], #256")				\
		     : [iterations] "+&r"(iterations), [results] "+&r"(results)			\
		     : [one] "r"(&operands->one), [x] "r"(&operands->four_ulps),		\
		       [y] "r"(&operands->half)							\
		     : CLOBBERS);								\
}

COMPUTE(scalar_double, "", "q", "fmadd d\\n, d30, d31, d\\n")
COMPUTE(scalar_single, "", "q", "fmadd s\\n, s30, s31, s\\n")
COMPUTE(neon_double, "", "q", "fmla v\\n\\().2d, v30.2d, v31.2d")
COMPUTE(neon_single, "", "q", "fmla v\\n\\().4s, v30.4s, v31.4s")
COMPUTE(sve_double, SVE_START, "z", "fmla z\\n\\().d, p0/m, z30.d, z31.d")
COMPUTE(sve_single, SVE_START, "z", "fmla z\\n\\().s, p0/m, z30.s, z31.s")

/*
 * The steps of the stream kernels. Registers 0 to 7 start at zero, and their sum is the result.
 * Registers 10 to 13 take four vectors of the array a, 14 to 17 four of b, and 31 has a 1 in each
 * word. In these macros a register is a number, or \n\() within EACH().
 */
#define NEON_START "mov %[a], #1\ndup v31.2d, %[a]\n" EACH("0,1,2,3,4,5,6,7", "movi v\\n\\().2d, #0")
#define NEON_ADD(target, source) "add v" target ".2d, v" target ".2d, v" source ".2d\n"
#define NEON_MOVE(verb, array, r0, r1, r2, r3)							\
	verb "p q" r0 ", q" r1 ", [%[" array "]]\n"						\
	verb "p q" r2 ", q" r3 ", [%[" array "], #32]\n"
#define NEON_LOAD(...) NEON_MOVE("ld", __VA_ARGS__)
#define NEON_STORE(...) NEON_MOVE("st", __VA_ARGS__)
#define NEON_ADVANCE(array) "add %[" array "], %[" array "], #64\n"
#define NEON_END "str q0, [%[sum]]\n"

#define SVE_STREAM_START SVE_START "dup z31.d, #1\n" EACH("0,1,2,3,4,5,6,7", "dup z\\n\\().d, #0")
#define SVE_ADD(target, source) "add z" target ".d, z" target ".d, z" source ".d\n"
#define SVE_MOVE(verb, predicate, array, r0, r1, r2, r3)					\
	verb " z" r0 ".d, " predicate ", [%[" array "]]\n"					\
	verb " z" r1 ".d, " predicate ", [%[" array "], #1, mul vl]\n"				\
	verb " z" r2 ".d, " predicate ", [%[" array "], #2, mul vl]\n"				\
	verb " z" r3 ".d, " predicate ", [%[" array "], #3, mul vl]\n"
#define SVE_LOAD(...) SVE_MOVE("ld1d", "p0/z", __VA_ARGS__)
#define SVE_STORE(...) SVE_MOVE("st1d", "p0", __VA_ARGS__)
#define SVE_ADVANCE(array) "addvl %[" array "], %[" array "], #4\n"
#define SVE_END "str z0, [%[sum]]\n"

#define STREAM(name, set, setup, body)								\
static void name(char *start, size_t bytes, long passes, union vector *sum)			\
{												\
	char *a, *b;										\
												\
	asm volatile(setup									\
		     "1:\n"									\
		     "mov %[a], %[start]\n"							\
		     "mov %[b], %[middle]\n"							\
		     ".p2align 6\n"								\
		     "2:\n"									\
		     set##_LOAD("a", "10", "11", "12", "13")					\
		     set##_LOAD("b", "14", "15", "16", "17")					\
		     body									\
		     set##_ADVANCE("a")								\
		     set##_ADVANCE("b")								\
		     "cmp %[a], %[middle]\n"							\
		     "b.lo 2b\n"								\
		     "subs %[passes], %[passes], #1\n"						\
		     "b.ne 1b\n"								\
		     EACH("1,2,3,4,5,6,7", set##_ADD("0", "\\n\\()"))				\
		     set##_END									\
		     : [a] "=&r"(a), [b] "=&r"(b), [passes] "+&r"(passes)			\
		     : [start] "r"(start), [middle] "r"(start + bytes), [sum] "r"(sum)		\
		     : CLOBBERS);								\
}

#define STREAMS(prefix, set, setup)								\
	STREAM(prefix##_read, set, setup,							\
	       EACH("0,1,2,3,4,5,6,7", set##_ADD("\\n\\()", "1\\n\\()")))			\
	STREAM(prefix##_update, set, setup,							\
	       EACH("0,1,2,3,4,5,6,7", set##_ADD("1\\n\\()", "31"))				\
	       set##_STORE("a", "10", "11", "12", "13")						\
	       set##_STORE("b", "14", "15", "16", "17"))					\
	STREAM(prefix##_add, set, setup,							\
	       set##_ADD("10", "14") set##_ADD("11", "15")					\
	       set##_ADD("12", "16") set##_ADD("13", "17")					\
	       set##_STORE("a", "10", "11", "12", "13"))

STREAMS(neon, NEON, NEON_START)
STREAMS(sve, SVE, SVE_STREAM_START)

#define COMPUTE_KERNELS(prefix) ACCUMULATORS, true, { prefix##_double, prefix##_single }
#define STREAM_KERNELS(prefix) { prefix##_read, prefix##_update, prefix##_add }

int native_instruction_sets(struct instruction_set sets[MAX_INSTRUCTION_SETS])
{
	int length = getauxval(AT_HWCAP) & HWCAP_SVE ? prctl(PR_SVE_GET_VL) : -1;

	sets[0] = (struct instruction_set){ "scalar", 0, COMPUTE_KERNELS(scalar), { NULL } };
	sets[1] = (struct instruction_set){ "NEON", 16, COMPUTE_KERNELS(neon), STREAM_KERNELS(neon) };
	if (length < 0)
		return 2;
	sets[2] = (struct instruction_set){ "SVE", length & PR_SVE_VL_LEN_MASK, COMPUTE_KERNELS(sve),
					    STREAM_KERNELS(sve) };
	return 3;
}

/* clang-format on */

#endif
