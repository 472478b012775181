// SPDX-License-Identifier: BSD-3-Clause
/* Detecting the caches, and parsing the configuration file of KEY=value lines. */
#include <ctype.h>

#include "config.h"
#include "lines.h"
#include "tool.h"

#define DEFAULT_FILE ".cat_cfg"
#define MIN_CACHE_SIZE 4096
#define MAX_CACHE_SIZE (1LL << 36)
#define MAX_POINTS 64
#define MAX_SPLIT 4096

void default_config(struct config *config)
{
	*config = (struct config){
		.memory_points = 3,
		.line_size = 64,
		.pages_per_block = 512,
		.threads = 1,
		.repeats = 3,
	};
	for (int level = 0; level < NR_CACHE_LEVELS; level++)
		config->levels[level].points = 4;
	detect_processor(&config->processor);
}

static void detect_caches(struct config *config)
{
	const PAPI_hw_info_t *hardware = PAPI_get_hardware_info();
	int levels = hardware ? hardware->mem_hierarchy.levels : 0;

	for (int level = 0; level < levels && level < NR_CACHE_LEVELS; level++) {
		for (int i = 0; i < PAPI_MH_MAX_LEVELS; i++) {
			const PAPI_mh_cache_info_t *cache =
				&hardware->mem_hierarchy.level[level].cache[i];

			if (cache->type & PAPI_MH_TYPE_INST)
				config->levels[level].size[CODE_SIDE] = cache->size;
			if (cache->type & PAPI_MH_TYPE_DATA)
				config->levels[level].size[DATA_SIDE] = cache->size;
			if (cache->type & PAPI_MH_TYPE_DATA && !level && cache->line_size >= 32)
				config->line_size = cache->line_size;
		}
	}
}

struct setting {
	const struct lines *lines;
	const char *key, *value;
};

static long long whole_number(const struct setting *setting, long long min, long long max)
{
	char *end;
	long long number = strtoll(setting->value, &end, 10);

	if (end == setting->value || *end || number < min || number > max)
		bad_line(setting->lines, "%s needs a whole number from %lld to %lld, not '%s'",
			 setting->key, min, max, setting->value);
	return number;
}

/* Parse a size such as "32768", "32K" or "32 KiB". Exits if the value is not a valid size. */
static long long cache_size(const struct setting *setting)
{
	static const char prefixes[] = "KMG";
	char *end;
	long long size = strtoll(setting->value, &end, 10);
	bool valid = end != setting->value && size >= 0 && size <= MAX_CACHE_SIZE;
	const char *unit = end + strspn(end, " \t");
	const char *prefix = *unit ? strchr(prefixes, toupper((unsigned char)*unit)) : NULL;
	int shift = prefix ? 10 * (prefix - prefixes + 1) : 0;

	if (prefix)
		unit += 1 + !strcasecmp(unit + 1, "iB");
	if (!valid || (*unit && strcasecmp(unit, "B") != 0) || size > MAX_CACHE_SIZE >> shift ||
	    (size && size << shift < MIN_CACHE_SIZE))
		bad_line(
			setting->lines,
			"%s needs a size from 4K to 64G, such as 32768 or 32K, or 0 for none; not '%s'",
			setting->key, setting->value);
	return size << shift;
}

/* Whether the key is @before, "L1" to "L4" for @level 0 to 3, and @after, in any case. */
static bool is_key(const struct setting *setting, const char *before, int level, const char *after)
{
	char key[32];

	snprintf(key, sizeof(key), "%sL%d%s", before, level + 1, after);
	return !strcasecmp(setting->key, key);
}

static bool set_level(struct level *level, int index, const struct setting *setting)
{
	if (is_key(setting, "", index, "_DCACHE_SIZE"))
		level->size[DATA_SIDE] = cache_size(setting);
	else if (is_key(setting, "", index, "_ICACHE_SIZE"))
		level->size[CODE_SIDE] = cache_size(setting);
	else if (is_key(setting, "", index, "_UCACHE_SIZE"))
		level->size[DATA_SIDE] = level->size[CODE_SIDE] = cache_size(setting);
	else if (is_key(setting, "", index, "_SPLIT"))
		level->split = whole_number(setting, 1, MAX_SPLIT);
	else if (is_key(setting, "PTS_PER_", index, ""))
		level->points = whole_number(setting, 1, MAX_POINTS);
	else
		return false;
	return true;
}

/* Apply one setting. Returns false if its key is unknown. */
static bool set(struct config *config, const struct setting *setting)
{
	for (int level = 0; level < NR_CACHE_LEVELS; level++)
		if (set_level(&config->levels[level], level, setting))
			return true;
	if (!strcasecmp(setting->key, "PTS_PER_MM")) {
		config->memory_points = whole_number(setting, 1, MAX_POINTS);
	} else if (!strcasecmp(setting->key, "MAX_PPB")) {
		config->pages_per_block = whole_number(setting, 32, 1 << 20);
	} else if (!strcasecmp(setting->key, "L1_DCACHE_LINE_SIZE")) {
		config->line_size = whole_number(setting, 32, 256);
		if (config->line_size & (config->line_size - 1))
			bad_line(setting->lines, "%s must be a power of two", setting->key);
	} else {
		return false;
	}
	return true;
}

static void read_file(struct config *config, const char *path)
{
	static const char key_characters[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
	struct lines lines;
	char *line;

	open_lines(&lines, path);
	while ((line = next_line(&lines))) {
		struct setting setting = { .lines = &lines, .key = trim(strsep(&line, "=")) };

		if (!line || !*setting.key || setting.key[strspn(setting.key, key_characters)])
			bad_line(&lines, "expected KEY=value, not '%s'", setting.key);
		setting.value = trim(line);
		/*
		 * Only a warning, because a file written for upstream PAPI may have keys that these
		 * benchmarks do not need.
		 */
		if (!set(config, &setting))
			warnx("warning: %s:%d: the key %s is unknown, and has no effect", path,
			      lines.number, setting.key);
	}
}

void load_config(struct config *config, const char *path)
{
	default_config(config);
	detect_caches(config);
	if (path || !access(DEFAULT_FILE, F_OK))
		read_file(config, path ?: DEFAULT_FILE);
}

long long cache_share(const struct config *config, enum side side, int level)
{
	const struct level *cache = &config->levels[level];

	/* The instruction-cache benchmark always runs in one thread. */
	if (side == CODE_SIDE)
		return cache->size[side];
	/* By default, L1 and L2 are taken to be private, and later levels shared by all threads. */
	return cache->size[side] / (cache->split ?: level >= 2 ? config->threads : 1);
}
