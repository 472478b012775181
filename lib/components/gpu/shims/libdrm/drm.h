/* SPDX-License-Identifier: BSD-3-Clause */
/* Replaces libdrm's header, which newer ROCm SMI headers include only for integer types. */
#include <linux/types.h>
