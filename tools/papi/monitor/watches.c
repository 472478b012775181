// SPDX-License-Identifier: BSD-3-Clause
#include <sys/inotify.h>

#include "tool.h"
#include "watches.h"

void init_watches(struct watches *watches)
{
	*watches = (struct watches){ .fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC) };
	if (watches->fd < 0)
		warn("jobs will be found only at the end of each interval, without inotify");
}

void begin_watching(struct watches *watches)
{
	char events[4096];

	while (read(watches->fd, events, sizeof(events)) > 0)
		;
	free(watches->earlier.ids);
	watches->earlier = watches->present;
	watches->present = (struct id_list){ 0 };
}

void watch_folder(struct watches *watches, const char *path)
{
	int watch = inotify_add_watch(watches->fd, path, IN_CREATE | IN_DELETE | IN_ONLYDIR);

	if (watch >= 0)
		id_list_add(&watches->present, watch);
}

void drop_other_watches(struct watches *watches)
{
	for (int i = 0; i < watches->earlier.count; i++) {
		if (!id_list_has(&watches->present, watches->earlier.ids[i]))
			inotify_rm_watch(watches->fd, watches->earlier.ids[i]);
	}
}
