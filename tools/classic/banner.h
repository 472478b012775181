/* SPDX-License-Identifier: BSD-3-Clause */
/* The description of the machine that opens each listing. */
#ifndef PAPI_TOOLS_CLASSIC_BANNER_H
#define PAPI_TOOLS_CLASSIC_BANNER_H

#include "tool.h"

#define PAGE_WIDTH 80

const PAPI_hw_info_t *hardware_info(void);
/* The library's, as "7.2.0.0". */
const char *version_text(void);
void print_rule(char mark, int width);
void print_banner(const char *title);

/* If there is no such event, print upstream's two lines for that, the second after @indent. */
void print_sorry_if_unknown(const char *name, const char *indent);

#endif
