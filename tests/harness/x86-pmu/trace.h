/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How translated code describes a step to helper_pmu_trace(). */
#ifndef I386_PMU_TRACE_H
#define I386_PMU_TRACE_H

#include "hw/registerfields.h"

FIELD(PMU_STEP, KIND, 0, 3)
FIELD(PMU_STEP, RING, 3, 1)
FIELD(PMU_STEP, ACCESSES, 4, 2)     /* BIT(PMU_LOAD) and BIT(PMU_STORE) */
FIELD(PMU_STEP, HAS_FP, 6, 1)
FIELD(PMU_STEP, FP_CLASS, 8, 8)

typedef enum FPOperation {
    FP_ADD,
    FP_SUBTRACT,
    FP_MULTIPLY,
    FP_FMA,             /* also dot products */
    FP_DIVIDE,
    FP_SQRT,
    FP_OTHER,           /* minimum, maximum and approximate reciprocals */
    FP_OPERATIONS
} FPOperation;

typedef enum FPWidth { FP_SCALAR, FP_128, FP_256, FP_WIDTHS } FPWidth;

#define FP_CLASSES (FP_OPERATIONS * FP_WIDTHS * 2)

static inline int fp_class(FPOperation operation, FPWidth width, bool is_double)
{
    return (operation * FP_WIDTHS + width) * 2 + is_double;
}

static inline FPOperation fp_operation(int class)
{
    return class / 2 / FP_WIDTHS;
}

static inline FPWidth fp_width(int class)
{
    return class / 2 % FP_WIDTHS;
}

static inline bool fp_is_double(int class)
{
    return class % 2;
}

#endif
