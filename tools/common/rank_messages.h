/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Messages of a tool that runs as one of many ranks. All ranks have the same command line, so what
 * they say before the measured command starts is usually the same too, and one copy is enough.
 */
#ifndef PAPI_TOOLS_RANK_MESSAGES_H
#define PAPI_TOOLS_RANK_MESSAGES_H

/*
 * In a parallel launch, collect what is written to stderr. If the tool exits before
 * release_messages(), the text is its reason, and is printed once on each node where a rank has
 * that text. The variable stderr changes at both calls, so keep no copy of it.
 */
void hold_messages(void);
/* The tool has started well. Rank 0 prints what was collected, and the other ranks drop it. */
void release_messages(void);

/* As warn_text(), for news about this rank alone. In a parallel launch it names rank and host. */
void warn_of_rank(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* As warn_text(), for what every rank would say. Only rank 0 prints it. */
void warn_once(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
