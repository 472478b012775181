// SPDX-License-Identifier: BSD-3-Clause
/* The check "module": whether this user can count through /dev/papi. */
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/papi.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include "doctor.h"
#include "admin/names.h"

#define DEVICE_NUMBER "/sys/class/misc/papi/dev"
#define GROUP_ACCESS (S_IRGRP | S_IWGRP)
#define CONTAINER_FIX \
	"give the container the device, as with: docker run --device " PAPI_DEVICE_PATH

static void ask_device(struct diagnosis *diagnosis, int fd)
{
	struct papi_ioc_info info = { .size = sizeof(info) };

	if (ioctl(fd, PAPI_IOC_INFO, &info)) {
		int cause = errno;

		add_finding(diagnosis, VERDICT_BLOCKED, "device-refuses",
			    PAPI_DEVICE_PATH " does not answer: %m");
		add_fix(diagnosis,
			cause == ENOTTY ?
				"this file is not the module's device; remove it, and load the module again" :
				"have the seccomp filter or security module allow ioctl() on the device");
		return;
	}
	diagnosis->device_opens = true;
	diagnosis->device_counts = info.rights & PAPI_RIGHT_SELF;
	diagnosis->device_has_page = info.features & PAPI_FEATURE_PAGE;
	if (diagnosis->device_counts) {
		add_finding(diagnosis, VERDICT_OK, "ok",
			    "the module is loaded, and this user's rights are: %s",
			    names_of_bits(info.rights, right_names, ""));
		if (!(info.features & PAPI_FEATURE_GROUPS))
			add_finding(
				diagnosis, VERDICT_NOTE, "no-groups",
				"the module cannot group counters, so multiplexed ratios are less accurate; it is an older one, has groups=0, or gives the cause in the kernel's log");
		return;
	}
	add_finding(diagnosis, VERDICT_BLOCKED, "no-right",
		    "the module is loaded, but this user lacks the right \"self\"");
	add_fix(diagnosis, "sudo papi grant --user %s self", name_of_id(false, geteuid()));
}

static bool is_listed_in(gid_t id, const char *user)
{
	const struct group *group = getgrgid(id);

	for (char **member = group ? group->gr_mem : NULL; member && *member; member++) {
		if (!strcmp(*member, user))
			return true;
	}
	return false;
}

static void explain_refusal(struct diagnosis *diagnosis)
{
	struct stat device = { 0 };
	bool has_mode = !stat(PAPI_DEVICE_PATH, &device);
	char *user = format_text("%s", name_of_id(false, geteuid()));
	char *group = format_text("%s", name_of_id(true, device.st_gid));

	if (!has_mode || !access(PAPI_DEVICE_PATH, R_OK | W_OK)) {
		add_finding(diagnosis, VERDICT_BLOCKED, "device-confined",
			    PAPI_DEVICE_PATH
			    " is blocked by a cgroup, a security module or a nodev mount");
		add_fix(diagnosis, CONTAINER_FIX);
		add_fix(diagnosis, "for a systemd unit: DeviceAllow=" PAPI_DEVICE_PATH " rw");
	} else if (!device.st_gid || (device.st_mode & GROUP_ACCESS) != GROUP_ACCESS) {
		add_finding(diagnosis, VERDICT_BLOCKED, "device-mode",
			    PAPI_DEVICE_PATH
			    " has group %s and mode %04o, so the udev rule has not been applied",
			    group, device.st_mode & ALLPERMS);
		add_fix(diagnosis, "sudo groupadd -f --system papi && sudo usermod -aG papi %s",
			user);
		add_fix(diagnosis,
			"install 60-papi.rules in /etc/udev/rules.d, then: sudo udevadm trigger --name-match=papi");
	} else if (is_listed_in(device.st_gid, user)) {
		add_finding(diagnosis, VERDICT_BLOCKED, "stale-groups",
			    "%s is in the group %s, which may open " PAPI_DEVICE_PATH
			    ", but this login session does not have that group",
			    user, group);
		add_fix(diagnosis, "log in again, or: newgrp %s", group);
	} else {
		add_finding(diagnosis, VERDICT_BLOCKED, "not-in-group",
			    "only the group %s may open " PAPI_DEVICE_PATH
			    ", and %s is not in that group",
			    group, user);
		add_fix(diagnosis, "sudo usermod -aG %s %s, and log in again", group, user);
	}
	free(group);
	free(user);
}

void diagnose_device(struct diagnosis *diagnosis)
{
	int fd = open(PAPI_DEVICE_PATH, O_RDWR | O_CLOEXEC), cause = errno;

	if (fd >= 0) {
		ask_device(diagnosis, fd);
		close(fd);
	} else if (cause == EACCES || cause == EPERM) {
		explain_refusal(diagnosis);
	} else if (access("/sys/module/papi", F_OK)) {
		diagnose_missing_module(diagnosis);
	} else {
		add_finding(diagnosis, VERDICT_BLOCKED, "no-device",
			    "the module is loaded, but " PAPI_DEVICE_PATH " cannot be opened: %s",
			    strerror(cause));
		add_fix(diagnosis, CONTAINER_FIX);
		if (*read_setting(DEVICE_NUMBER))
			add_fix(diagnosis,
				"or create the device file again: sudo mknod -m 660 " PAPI_DEVICE_PATH
				" c $(tr : ' ' <" DEVICE_NUMBER
				") && sudo chgrp papi " PAPI_DEVICE_PATH);
	}
}
