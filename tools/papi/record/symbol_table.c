// SPDX-License-Identifier: BSD-3-Clause
/* Reading and searching sorted tables of symbols. */
#include <ctype.h>

#include "profile/symbols.h"
#include "symbol_table.h"
#include "tool.h"

/* /proc/kallsyms has no sizes, so a function reaches to the next symbol, but no further than this. */
#define MAX_KERNEL_FUNCTION_SIZE 0x20000

static void add_symbol(void *data, const struct recorded_function *symbol)
{
	struct symbol_table *table = data;

	if (!symbol->size)
		return;
	table->symbols = grow_array(table->symbols, table->count, sizeof(*symbol));
	table->symbols[table->count] = *symbol;
	table->symbols[table->count++].symbol = without_version(symbol->symbol);
}

static int compare_symbols(const void *left, const void *right)
{
	const struct recorded_function *a = left, *b = right;

	return COMPARE(a->address, b->address) ?:
						 is_better_alias(b->symbol, a->symbol) -
			       is_better_alias(a->symbol, b->symbol);
}

/* Sort the symbols, and keep the best name of each address. */
static struct symbol_table *finish_table(struct symbol_table *table)
{
	size_t nr_kept = 0;

	if (table->count)
		qsort(table->symbols, table->count, sizeof(*table->symbols), compare_symbols);
	for (size_t i = 0; i < table->count; i++) {
		if (nr_kept && table->symbols[nr_kept - 1].address == table->symbols[i].address)
			free(table->symbols[i].symbol);
		else
			table->symbols[nr_kept++] = table->symbols[i];
	}
	table->count = nr_kept;
	return table;
}

struct symbol_table *read_symbol_table(const struct recorded_object *file, const char *path)
{
	struct symbol_table *table = allocate(1, sizeof(*table));

	list_symbols(file, path, add_symbol, table);
	return finish_table(table);
}

/* A line is like "ffffffff81000000 T name", with a module's name in brackets after a tab. */
static void add_kernel_symbol(struct symbol_table *table, char *line)
{
	char *rest;
	uint64_t address = strtoull(line, &rest, 16);

	rest[strcspn(rest, "\t\n")] = '\0';
	if (address && strlen(rest) > 3 && strchr("tw", tolower((unsigned char)rest[1])))
		add_symbol(table, &(struct recorded_function){ .address = address,
							       .size = MAX_KERNEL_FUNCTION_SIZE,
							       .symbol = rest + 3 });
}

struct symbol_table *read_kernel_symbols(void)
{
	struct symbol_table *table = allocate(1, sizeof(*table));
	FILE *stream = fopen("/proc/kallsyms", "re");
	char *line = NULL;
	size_t size = 0;

	while (stream && getline(&line, &size, stream) > 0)
		add_kernel_symbol(table, line);
	free(line);
	if (stream)
		fclose(stream);
	return finish_table(table);
}

const struct recorded_function *find_symbol(const struct symbol_table *table, uint64_t address)
{
	size_t low = 0, high = table->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (table->symbols[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low || address - table->symbols[low - 1].address >= table->symbols[low - 1].size)
		return NULL;
	return &table->symbols[low - 1];
}
