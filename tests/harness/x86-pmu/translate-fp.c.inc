/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Recognising floating-point arithmetic of SSE and AVX.  QEMU's translate.c
 * includes this file after the functions that translate those instructions.
 */

static void pmu_note_fp(DisasContext *s, FPOperation operation, bool scalar,
                        bool is_double)
{
    FPWidth width = scalar ? FP_SCALAR : s->vex_l ? FP_256 : FP_128;

    s->pmu_step = FIELD_DP32(s->pmu_step, PMU_STEP, HAS_FP, 1);
    s->pmu_step = FIELD_DP32(s->pmu_step, PMU_STEP, FP_CLASS,
                             fp_class(operation, width, is_double));
}

/* @is_vex_0f38 tells the map of the opcode, which has the multiply-adds. */
static void gen_pmu_decode_fp(DisasContext *s, X86DecodedInsn *decode,
                              bool is_vex_0f38)
{
    static const struct {
        X86GenFunc gen;
        FPOperation operation;
        bool only_packed;   /* then the prefix F2 means single precision */
    } insns[] = {
        { gen_VADD, FP_ADD },
        { gen_VSUB, FP_SUBTRACT },
        { gen_VMUL, FP_MULTIPLY },
        { gen_VDIV, FP_DIVIDE },
        { gen_VSQRT, FP_SQRT },
        { gen_VMIN, FP_OTHER },
        { gen_VMAX, FP_OTHER },
        { gen_VRCP, FP_OTHER },
        { gen_VRSQRT, FP_OTHER },
        { gen_VHADD, FP_ADD, true },
        { gen_VHSUB, FP_SUBTRACT, true },
        { gen_VADDSUB, FP_ADD, true },
    };
    int row = decode->b >> 4, column = decode->b & 0xf;

    if (is_vex_0f38 && row >= 0x9 && row <= 0xb && column >= 6) {
        pmu_note_fp(s, FP_FMA, column > 8 && column % 2, s->vex_w);
    } else if (decode->e.gen == gen_VDDPS || decode->e.gen == gen_VDDPD) {
        pmu_note_fp(s, FP_FMA, false, decode->e.gen == gen_VDDPD);
    }
    for (int i = 0; i < ARRAY_SIZE(insns); i++) {
        int prefix = s->prefix & ~(insns[i].only_packed ? PREFIX_REPNZ : 0);

        if (decode->e.gen == insns[i].gen) {
            pmu_note_fp(s, insns[i].operation,
                        prefix & (PREFIX_REPZ | PREFIX_REPNZ),
                        prefix & (PREFIX_DATA | PREFIX_REPNZ));
        }
    }
}
