// SPDX-License-Identifier: BSD-3-Clause
/*
 * Finding out why the module is not loaded. The cause is inferred rather than tested, because only
 * root can load a module, and papi doctor must change nothing.
 */
#include <sys/utsname.h>

#include "doctor.h"

#define MODULES "/lib/modules/"
#define SECURE_BOOT "/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"
/* In efivarfs a variable's attributes come before its value. */
#define EFI_ATTRIBUTES_SIZE 4

/* Each line of modules.dep starts with a module's path and a colon. */
static bool lists_module(const char *path)
{
	FILE *file = fopen(path, "re");
	char *line = NULL;
	bool found = false;
	size_t size;

	while (file && !found && getline(&line, &size, file) > 0) {
		line[strcspn(line, ":")] = '\0';
		found = !strncmp(basename(line), "papi.ko", strlen("papi.ko"));
	}
	if (file)
		fclose(file);
	free(line);
	return found;
}

/*
 * Returns a kernel release for which papi.ko is installed, preferably @running, as a new string.
 * Returns NULL if there is none.
 */
static char *find_installed(const char *running)
{
	char *found = NULL;
	glob_t lists = { 0 };

	glob(MODULES "*/modules.dep", 0, NULL, &lists);
	for (size_t i = 0; i < lists.gl_pathc && !(found && !strcmp(found, running)); i++) {
		const char *release = lists.gl_pathv[i] + strlen(MODULES);

		if (lists_module(lists.gl_pathv[i])) {
			free(found);
			found = format_text("%.*s", (int)strcspn(release, "/"), release);
		}
	}
	globfree(&lists);
	return found;
}

static void diagnose_signing(struct diagnosis *diagnosis)
{
	const char *lockdown = read_setting("/sys/kernel/security/lockdown"), *cause, *why;
	bool may_be_locked = !strstr(lockdown, "[none]"), is_locked = may_be_locked && *lockdown;

	if (may_be_locked && read_setting(SECURE_BOOT)[EFI_ATTRIBUTES_SIZE] == 1) {
		cause = "secure-boot";
		why = "Secure Boot is on";
	} else if (is_locked) {
		cause = "lockdown";
		why = "the kernel is locked down, as under Secure Boot";
	} else if (*read_setting("/sys/module/module/parameters/sig_enforce") == 'Y') {
		cause = "signature-needed";
		why = "module.sig_enforce is set";
	} else {
		return;
	}
	add_finding(diagnosis, VERDICT_BLOCKED, cause,
		    "%s, so papi.ko loads only if it is signed with a key that the kernel trusts",
		    why);
	add_fix(diagnosis,
		"enrol the key with which DKMS signs: sudo mokutil --import /var/lib/dkms/mok.pub");
	add_fix(diagnosis, "on Ubuntu that key is /var/lib/shim-signed/mok/MOK.der");
	add_fix(diagnosis, "then reboot, and confirm the key at the console");
}

void diagnose_missing_module(struct diagnosis *diagnosis)
{
	struct utsname system;
	char *installed;

	uname(&system);
	installed = find_installed(system.release);
	if (!installed) {
		add_finding(diagnosis, VERDICT_BLOCKED, "not-installed",
			    "papi.ko is neither loaded nor installed");
		add_fix(diagnosis, "install the package kpapi, then: sudo modprobe papi");
		add_fix(diagnosis,
			"or in the source tree: make module && sudo insmod build/kmod/papi.ko");
	} else if (strcmp(installed, system.release) != 0) {
		add_finding(diagnosis, VERDICT_BLOCKED, "other-kernel",
			    "papi.ko is built for Linux %s, but not for the running %s", installed,
			    system.release);
		add_fix(diagnosis,
			"install this kernel's headers, then: sudo dkms autoinstall && sudo modprobe papi");
	} else {
		add_finding(diagnosis, VERDICT_BLOCKED, "not-loaded",
			    "papi.ko is installed, but not loaded");
		add_fix(diagnosis, "sudo modprobe papi");
	}
	free(installed);

	diagnose_signing(diagnosis);
	if (read_number_setting("/proc/sys/kernel/modules_disabled", 0)) {
		add_finding(
			diagnosis, VERDICT_BLOCKED, "modules-disabled",
			"kernel.modules_disabled is set, so no module loads until the next boot");
		add_fix(diagnosis,
			"echo papi | sudo tee /etc/modules-load.d/papi.conf, and reboot");
	}
}
