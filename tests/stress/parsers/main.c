// SPDX-License-Identifier: BSD-3-Clause
/* PARSER=name chooses one. Without libFuzzer, the program replays the files that it is given. */
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../library/hold.h"
#include "parser.h"
#include "tree.h"

#define LIST_PARSER(name) { #name, parse_##name },
static const struct parser {
	const char *name;
	void (*parse)(struct input input);
} parsers[] = { FOR_EACH_PARSER(LIST_PARSER) }, *chosen;

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
void __wrap_fail_required(const char *condition, const char *file, int line);

/* libFuzzer keeps the input only after a crash. */
void __wrap_fail_required(const char *condition, const char *file, int line)
{
	dprintf(STDOUT_FILENO, "%s:%d: not so: %s\n", file, line, condition);
	abort();
}

const char *as_file(struct input input)
{
	static char path[32];
	static int fd = -1;

	if (fd < 0) {
		fd = memfd_create("input", 0);
		snprintf(path, sizeof(path), INPUT_FOLDER "%d", fd);
	}
	require(!ftruncate(fd, 0) && pwrite(fd, input.text, input.size, 0) == (ssize_t)input.size);
	return path;
}

void discard_output(void)
{
	rewind(stdout);
	require(!ftruncate(fileno(stdout), 0));
}

void require_json_output(void)
{
	json_t *document;

	rewind(stdout);
	document = json_loadf(stdout, JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, NULL);
	require(document);
	json_decref(document);
	discard_output();
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	for (int i = 0; i < NR_OF(parsers); i++) {
		if (!strcmp(parsers[i].name, getenv("PARSER") ?: ""))
			chosen = &parsers[i];
	}
	require(chosen);
	stdout = fdopen(memfd_create("output", 0), "w+");
	/* These would load their vendors' libraries, or ask the kernel over netlink. */
	setenv("PAPI_DISABLE_COMPONENTS", "nvml,cuda,rocm_smi,amd_smi,rocp_sdk,rocm,net", 1);
	unsetenv("DEBUGINFOD_URLS");
	hold_software_events();
	if (chosen->parse == parse_node_files)
		enter_private_tree();
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = calloc(size + 1, 1);

	chosen->parse((struct input){ memcpy(text, data, size), size });
	free(text);
	return 0;
}

/* libFuzzer's own takes its place. */
__attribute__((weak)) int main(int argc, char **argv)
{
	static uint8_t data[1 << 20];

	LLVMFuzzerInitialize(&argc, &argv);
	for (int i = 1; i < argc; i++) {
		FILE *file = fopen(argv[i], "re");

		dprintf(STDOUT_FILENO, "%s\n", argv[i]);
		require(file);
		LLVMFuzzerTestOneInput(data, fread(data, 1, sizeof(data), file));
		fclose(file);
	}
	return argc < 2;
}
