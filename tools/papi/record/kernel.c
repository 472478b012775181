// SPDX-License-Identifier: BSD-3-Clause
/* The sites of the kernel's functions. */
#include "kernel.h"
#include "symbol_table.h"
#include "writer.h"

static struct symbol_table *symbols;

void prepare_kernel_names(void)
{
	if (symbols)
		return;
	symbols = read_kernel_symbols();
	if (!symbols->count)
		write_note(
			"the kernel's functions have no names, because /proc/kallsyms hides their "
			"addresses from this user; see kernel.kptr_restrict and CAP_SYSLOG");
}

/* 64-bit FNV-1a. */
static uint64_t hash_of(const char *name)
{
	uint64_t hash = 0xcbf29ce484222325;

	while (*name)
		hash = (hash ^ (unsigned char)*name++) * 0x100000001b3;
	return hash;
}

struct site *kernel_site(uint64_t address)
{
	struct object *kernel = named_object(OBJECT_KERNEL);
	const struct recorded_function *function;
	uint64_t hash;

	prepare_kernel_names();
	function = find_symbol(symbols, address);
	hash = function ? hash_of(function->symbol) : 0;
	if (function && !find_key(&kernel->sites, hash))
		write_function(kernel->index, hash, 1, function->symbol);
	return site_in(kernel, hash);
}
