/* SPDX-License-Identifier: BSD-3-Clause */
/* The monitor meets the same trouble on each CPU and in each interval, but logs it only once. */
#ifndef PAPI_TOOL_MONITOR_MESSAGES_H
#define PAPI_TOOL_MONITOR_MESSAGES_H

/* As warn_text(), unless the same message has been printed before. */
void say_once(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Make say_once() print each message again, because the trouble had ended in between. */
void forget_messages(void);

#endif
