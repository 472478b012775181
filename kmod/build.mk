# SPDX-License-Identifier: BSD-3-Clause
# Builds papi.ko, and installs what other modules build against.

MODULE_DIR ?= $(O)/kmod

.PHONY: module install-module-headers

# Kbuild writes beside the sources, so it is given a tree of symbolic links to the sources.
module: ## papi.ko for the kernel in KDIR, as build/kmod/papi.ko
	$(Q)test -e $(KDIR)/Makefile || \
		{ echo 'No kernel headers in $(KDIR): install them, or set KDIR.' >&2; exit 1; }
	$(Q)mkdir -p $(MODULE_DIR)
	$(Q)find $(MODULE_DIR) -xtype l -delete
	$(Q)cp -rsf $(abspath Kbuild kmod uapi) $(MODULE_DIR)
	$(Q)$(MAKE) -C $(KDIR) M=$(abspath $(MODULE_DIR)) $(KBUILD_ARGS) modules

# Variables that describe our own build mean something else to the kernel's.
module: MAKEOVERRIDES := $(filter-out O=% CFLAGS=% LDFLAGS=%,$(MAKEOVERRIDES))
unexport O

install-module-headers: module ## what other modules build against, under DESTDIR and PREFIX
	$(Q)install -Dm644 -t $(DESTDIR)$(INCLUDEDIR)/papi-kernel/linux \
		kmod/include/linux/papi_kernel.h uapi/linux/papi.h
	$(Q)install -Dm644 -t $(DESTDIR)$(LIBDIR)/papi-kernel $(MODULE_DIR)/Module.symvers
