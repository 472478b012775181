// SPDX-License-Identifier: BSD-3-Clause
/*
 * Part of the check "module": whether the loaded module is the installed one. An upgrade leaves the
 * old module loaded while it is in use.
 */
#include "doctor.h"

#define LOADED "/sys/module/papi"
/* Ordinary users often lack modinfo's folder in their PATH. */
#define MODINFO "PATH=$PATH:/usr/sbin:/sbin modinfo papi 2>/dev/null"

/* @checksum is the srcversion, which tells two builds of one version apart. Both may be empty. */
struct module_version {
	char version[64], checksum[64];
};

/* Returns false if no module is installed for the running kernel. */
static bool read_installed(struct module_version *module)
{
	FILE *output = popen(MODINFO, "re");
	bool found = false;
	char *line = NULL;
	size_t size;

	while (output && getline(&line, &size, output) > 0) {
		found = true;
		sscanf(line, "version: %63s", module->version);
		sscanf(line, "srcversion: %63s", module->checksum);
	}
	if (output)
		pclose(output);
	free(line);
	return found;
}

void diagnose_module_version(struct diagnosis *diagnosis)
{
	struct module_version loaded = { 0 }, installed = { 0 };

	if (access(LOADED, F_OK) || !read_installed(&installed))
		return;
	sscanf(read_setting(LOADED "/version"), "%63s", loaded.version);
	sscanf(read_setting(LOADED "/srcversion"), "%63s", loaded.checksum);
	if (strcmp(loaded.version, installed.version) != 0)
		add_finding(
			diagnosis, VERDICT_NOTE, "other-version",
			"the loaded module has version %s, but the installed one has version %s",
			*loaded.version ? loaded.version : "unknown",
			*installed.version ? installed.version : "unknown");
	else if (strcmp(loaded.checksum, installed.checksum) != 0)
		add_finding(
			diagnosis, VERDICT_NOTE, "other-version",
			"the loaded module was built from other sources than the installed one (srcversion %s, not %s)",
			loaded.checksum, installed.checksum);
	else
		return;
	add_fix(diagnosis, "when nobody is counting: sudo modprobe -r papi && sudo modprobe papi");
}
