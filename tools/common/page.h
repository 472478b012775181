/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A self-contained HTML page, with a light and a dark theme. These functions escape
 * every string that they are given. For other markup, write to the page's stream directly, using
 * the classes of page.css, and print_markup() for any text.
 */
#ifndef PAPI_TOOLS_PAGE_H
#define PAPI_TOOLS_PAGE_H

#include "table.h"

/* The file @path is replaced only at close_page(). Both exit on an error. @subtitle may be NULL. */
FILE *open_page(const char *path, const char *title, const char *subtitle);
/* The same for a page that runs @script, which must be the tool's own code and hold no user's text. */
FILE *open_page_with_script(const char *path, const char *title, const char *subtitle,
			    const char *script);
void close_page(FILE *page);

/* Start a section, which lasts until the next section. @explanation may be NULL. */
void page_section(FILE *page, const char *heading, const char *explanation);

/* Add a highlighted warning, for what the reader must know to trust the numbers. */
void page_warning(FILE *page, const char *text);

/*
 * Add a row of tiles, each a heading over one large value: a tile for each of @columns whose key is
 * in @object. Call this before the first page_section().
 */
void page_tiles(FILE *page, const struct column *columns, const json_t *object);

/*
 * Add a table, as print_table() prints one. Unless @bar_key is NULL, the column with that key also
 * gets bars, scaled to the column's largest value. If a row has an integer "depth", its first cell
 * is indented by that many levels.
 */
void page_table(FILE *page, const struct column *columns, const json_t *rows, const char *bar_key);

/*
 * Add a chart with a bar for each row. The first of @columns labels the bar, and the second gives
 * its length. The values of the second and later columns are printed after the bar.
 */
void page_bar_chart(FILE *page, const struct column *columns, const json_t *rows);

#endif
