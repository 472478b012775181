/* SPDX-License-Identifier: BSD-3-Clause */
/* Part of <papi.h>: error codes and their texts. */
#ifndef KPAPI_ERRORS_H
#define KPAPI_ERRORS_H

#define PAPI_OK 0
#define PAPI_EINVAL (-1) /* a bad argument */
#define PAPI_ENOMEM (-2)
#define PAPI_ESYS (-3) /* a system call failed; see errno */
#define PAPI_ECMP (-4) /* the component cannot do that */
#define PAPI_ESBSTR PAPI_ECMP
#define PAPI_ECLOST (-5) /* the set lost its counters during the measurement */
#define PAPI_EBUG (-6)
#define PAPI_ENOEVNT (-7) /* no such event, or not on this machine */
#define PAPI_ECNFLCT (-8) /* the event cannot be counted along with the others */
#define PAPI_ENOTRUN (-9)
#define PAPI_EISRUN (-10)
#define PAPI_ENOEVST (-11) /* no such event set */
#define PAPI_ENOTPRESET (-12)
#define PAPI_ENOCNTR (-13) /* the hardware has no counters */
#define PAPI_EMISC (-14)
#define PAPI_EPERM (-15)
#define PAPI_ENOINIT (-16)
#define PAPI_ENOCMP (-17) /* no such component, or the set has none yet */
#define PAPI_ENOSUPP (-18)
#define PAPI_ENOIMPL (-19)
#define PAPI_EBUF (-20) /* a buffer is too small */
#define PAPI_EINVAL_DOM (-21) /* the domain is not available */
#define PAPI_EATTR (-22) /* a bad or missing event qualifier */
#define PAPI_ECOUNT (-23) /* too many events or qualifiers */
#define PAPI_ECOMBO (-24) /* features that exclude each other */
#define PAPI_ECMP_DISABLED (-25)
#define PAPI_EDELAY_INIT (-26) /* the component is usable, and starts on first use */
#define PAPI_EMULPASS (-27) /* the event needs more than one run */
#define PAPI_PARTIAL (-28) /* only part of the component works */

#if PAPI_ABI >= 702
#define PAPI_NUM_ERRORS 29
#elif PAPI_ABI >= 700
#define PAPI_NUM_ERRORS 28
#else
#define PAPI_NUM_ERRORS 26
#endif

/* Levels of PAPI_set_debug() */
#define PAPI_QUIET 0
#define PAPI_VERB_ECONT 1
#define PAPI_VERB_ESTOP 2

/* Returns a static description of @code, or NULL for an unknown code. Works before init. */
char *PAPI_strerror(int code);
#define PAPI_descr_error(code) PAPI_strerror(code)
/* Print @prefix and the calling thread's last error message on standard error. */
void PAPI_perror(const char *prefix);
/* Choose whether errors are also printed on standard error. Works before init. */
int PAPI_set_debug(int level);

#endif
