// SPDX-License-Identifier: BSD-3-Clause
/* Choosing the encoder, and detecting the vector instructions of this processor. */
#include <sys/auxv.h>
#include <sys/prctl.h>

#include "encoder.h"

void detect_processor(struct processor *processor)
{
	*processor = (struct processor){ .has_width = { [SCALAR] = true, [BITS_128] = true } };
#if defined(__x86_64__) && defined(__LP64__)
	processor->encoder = &x86_64_encoder;
	processor->has_width[BITS_256] = __builtin_cpu_supports("avx");
	processor->has_width[BITS_512] = __builtin_cpu_supports("avx512f");
	processor->has_fma = __builtin_cpu_supports("fma");
#elif defined(__aarch64__) && defined(__LP64__)
	processor->encoder = &arm64_encoder;
	processor->has_fma = true;
	processor->has_width[SVE] = getauxval(AT_HWCAP) & HWCAP_SVE;
	if (processor->has_width[SVE])
		processor->sve_bits = 8 * (prctl(PR_SVE_GET_VL) & PR_SVE_VL_LEN_MASK);
#endif
}
