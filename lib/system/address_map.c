// SPDX-License-Identifier: BSD-3-Clause
/* Where the executable and its libraries lie in memory, from their program headers. */
#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#include "base/state.h"
#include "base/error.h"
#include "base/lock.h"
#include "base/compiler.h"
#include "probe.h"
#include "base/shortage.h"

/* Another thread may still be reading an older list, so all are kept until shutdown. */
struct library_list {
	struct library_list *older;
	PAPI_shlib_info_t info;
	bool past_executable;
};

static struct library_list *newest_list;
static PAPI_exe_info_t executable;

static void find_segments(const struct dl_phdr_info *object, PAPI_address_map_t *map)
{
	/* Loadable segments are sorted by address. */
	for (int i = 0; i < object->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
		char *start = (char *)(object->dlpi_addr + segment->p_vaddr);

		if (segment->p_type != PT_LOAD)
			continue;
		if (segment->p_flags & PF_X) {
			map->text_start = map->text_start ?: start;
			map->text_end = start + segment->p_memsz;
		} else if (segment->p_flags & PF_W) {
			map->data_start = map->data_start ?: start;
			map->data_end = map->bss_start = start + segment->p_filesz;
			map->bss_end = start + segment->p_memsz;
		}
	}
}

static void resolve_path(char resolved[PAPI_HUGE_STR_LEN], const char *path, const char *fallback)
{
	char *real = realpath(path, NULL);

	if (!real)
		papi_shortage_note(errno);
	snprintf(resolved, PAPI_HUGE_STR_LEN, "%s", real ?: fallback);
	free(real);
}

/* The loader's first object is the executable. */
static int describe_executable(struct dl_phdr_info *object, size_t size maybe_unused, void *data)
{
	PAPI_exe_info_t *info = data;

	resolve_path(info->fullname, "/proc/self/exe", (const char *)getauxval(AT_EXECFN) ?: "");
	snprintf(info->address_info.name, sizeof(info->address_info.name), "%s",
		 basename(info->fullname));
	find_segments(object, &info->address_info);
	return 1;
}

const PAPI_exe_info_t *PAPI_get_executable_info(void)
{
	unsigned int mark = papi_shortage_mark();

	if (papi_enter())
		return NULL;
	if (!executable.address_info.text_end)
		dl_iterate_phdr(describe_executable, &executable);
	if (papi_shortage_since(mark))
		executable = (PAPI_exe_info_t){ 0 };
	papi_unlock();
	return papi_shortage_since(mark) ? NULL : &executable;
}

static int add_library(struct dl_phdr_info *object, size_t size maybe_unused, void *data)
{
	struct library_list *list = data;
	PAPI_address_map_t *map;
	bool is_library =
		list->past_executable && strchr(object->dlpi_name, '/'); /* not the vDSO */

	list->past_executable = true;
	if (!is_library)
		return PAPI_OK;
	map = reallocarray(list->info.map, list->info.count + 1, sizeof(*map));
	if (!map)
		return PAPI_ENOMEM;
	list->info.map = map;
	map += list->info.count++;
	memset(map, 0, sizeof(*map));
	resolve_path(map->name, object->dlpi_name, object->dlpi_name);
	find_segments(object, map);
	return PAPI_OK;
}

static void free_list(struct library_list *list)
{
	if (list)
		free(list->info.map);
	free(list);
}

static bool same_libraries(const PAPI_shlib_info_t *a, const PAPI_shlib_info_t *b)
{
	return a->count == b->count &&
	       (!a->count || !memcmp(a->map, b->map, a->count * sizeof(*a->map)));
}

static const PAPI_shlib_info_t *list_libraries(void)
{
	unsigned int mark = papi_shortage_mark();
	struct library_list *list = calloc(1, sizeof(*list));

	if (!list || dl_iterate_phdr(add_library, list) || papi_shortage_since(mark)) {
		free_list(list);
		papi_fail_nomem();
		return NULL;
	}
	for (struct library_list *old = newest_list; old; old = old->older) {
		if (same_libraries(&old->info, &list->info)) {
			free_list(list);
			return &old->info;
		}
	}
	list->older = newest_list;
	newest_list = list;
	return &list->info;
}

const PAPI_shlib_info_t *PAPI_get_shared_lib_info(void)
{
	const PAPI_shlib_info_t *info;

	if (papi_enter())
		return NULL;
	info = list_libraries();
	papi_unlock();
	return info;
}

void papi_address_maps_shutdown(void)
{
	while (newest_list) {
		struct library_list *list = newest_list;

		newest_list = list->older;
		free_list(list);
	}
}
