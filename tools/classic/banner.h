/* SPDX-License-Identifier: BSD-3-Clause */
/* Output that several classic utilities share, mainly the banner that describes the machine. */
#ifndef PAPI_TOOLS_CLASSIC_BANNER_H
#define PAPI_TOOLS_CLASSIC_BANNER_H

#include "tool.h"

#define PAGE_WIDTH 80

/* PAPI_get_hardware_info(), but exits on failure. */
const PAPI_hw_info_t *hardware_info(void);
/* The PAPI version that the loaded library provides, such as "7.2.0.0", in a static buffer. */
const char *version_text(void);
void print_rule(char mark, int width);
void print_banner(const char *title);

/*
 * If no event is called @name, print the two lines that upstream PAPI prints in that case, because
 * scripts look for them. @indent goes before the second line.
 */
void print_sorry_if_unknown(const char *name, const char *indent);

#endif
