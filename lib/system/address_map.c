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

/*
 * One result of PAPI_get_shared_lib_info(). Another thread may still be reading an older result, so
 * all are kept until shutdown.
 */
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

static int resolve_path(char resolved[PAPI_HUGE_STR_LEN], const char *path, const char *fallback)
{
	char *real = realpath(path, NULL);
	int err = real ? PAPI_OK : papi_fail_if_transient(errno);

	snprintf(resolved, PAPI_HUGE_STR_LEN, "%s", real ?: fallback);
	free(real);
	return err;
}

/* A dl_iterate_phdr() callback that stops after the first object, which is the executable. */
static int find_executable(struct dl_phdr_info *object, size_t size maybe_unused, void *map)
{
	find_segments(object, map);
	return 1;
}

static int describe_executable(PAPI_exe_info_t *info)
{
	int err = resolve_path(info->fullname, "/proc/self/exe",
			       (const char *)getauxval(AT_EXECFN) ?: "");

	if (err)
		return err;
	snprintf(info->address_info.name, sizeof(info->address_info.name), "%s",
		 basename(info->fullname));
	dl_iterate_phdr(find_executable, &info->address_info);
	return PAPI_OK;
}

const PAPI_exe_info_t *PAPI_get_executable_info(void)
{
	int err = papi_enter();

	if (err)
		return NULL;
	if (!executable.address_info.text_end)
		err = describe_executable(&executable);
	papi_unlock();
	return err ? NULL : &executable;
}

static int add_library(struct dl_phdr_info *object, size_t size maybe_unused, void *data)
{
	struct library_list *list = data;
	PAPI_address_map_t *map;
	bool is_library =
		list->past_executable && strchr(object->dlpi_name, '/'); /* the vDSO has no path */

	list->past_executable = true;
	if (!is_library)
		return PAPI_OK;
	map = reallocarray(list->info.map, list->info.count + 1, sizeof(*map));
	if (!map)
		return papi_fail_nomem();
	list->info.map = map;
	map += list->info.count++;
	memset(map, 0, sizeof(*map));
	find_segments(object, map);
	return resolve_path(map->name, object->dlpi_name, object->dlpi_name);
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
	struct library_list *list = calloc(1, sizeof(*list));

	if (!list) {
		papi_fail_nomem();
		return NULL;
	}
	if (dl_iterate_phdr(add_library, list)) {
		free_list(list);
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
