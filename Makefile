# SPDX-License-Identifier: BSD-3-Clause
# "make help" lists the targets. Each folder's build.mk holds its own rules.

VERSION := 0.1.0

O ?= build
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
SYSCONFDIR ?= /etc
KDIR ?= /lib/modules/$(shell uname -r)/build
CFLAGS ?= -O2 -g

WARNINGS := -Wall -Wextra -Wshadow -Wmissing-prototypes -Wstrict-prototypes \
	    $(if $(WERROR),-Werror)
# Or a 32-bit program cannot list a folder or stat a file that has a 64-bit inode number.
LARGE_FILES := $(if $(filter 4,$(shell echo __SIZEOF_LONG__ | $(CC) $(CFLAGS) -E -P -)), \
	       -D_FILE_OFFSET_BITS=64)
ALL_CPPFLAGS = -D_GNU_SOURCE -DKPAPI_VERSION='"$(VERSION)"' -Ilib/include -Iuapi \
	       $(LARGE_FILES) $(OWN_CPPFLAGS) $(CPPFLAGS)
ALL_CFLAGS = -std=gnu11 $(WARNINGS) $(OWN_CFLAGS) $(CFLAGS)

Q := $(if $(V),,@)
say = $(if $(V)$(findstring s,$(firstword -$(MAKEFLAGS))),,@printf '  %-7s %s\n' '$1' '$2')

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.PRECIOUS: $(O)/obj/%.o
.PHONY: all install clean help

all: ## the libraries and tools; needs no kernel tree
install: ## install them under DESTDIR and PREFIX

# Dependencies name $(O) itself, so that they hold however the directory is spelled.
define compile
	$(call say,CC,$@)
	$(Q)mkdir -p $(@D)
	$(Q)$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -MT '$$(O)/$(@:$(O)/%=%)' -c -o $@ $<
endef

# Programs find the library beside their own folder, in the build tree and in a private prefix.
define link
	$(call say,LD,$@)
	$(Q)mkdir -p $(@D)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o %.a,$^) -L$(O)/lib \
		-Wl,-rpath,'$$ORIGIN/../lib' $(OWN_LDLIBS) $(LDLIBS)
endef

$(O)/obj/%.o: %.c
	$(compile)

include $(wildcard lib/build.mk tools/build.mk kmod/build.mk docs/build.mk sde/build.mk \
		   packaging/build.mk tests/build.mk)
-include $(shell find $(O)/obj -name '*.d' 2>/dev/null)

clean: ## remove the build directory; the cache of kernels and emulators stays
	$(Q)rm -rf $(O)

help: ## this list
	@sed -n 's/^\([a-z-]*\):.* ## \(.*\)/\1|\2/p' $(filter-out %.d,$(MAKEFILE_LIST)) | \
		awk -F '|' '{ printf "  make %-22s %s\n", $$1, $$2 }'
	@echo
	@echo 'Variables: O (build directory), PREFIX, LIBDIR, DESTDIR, KDIR, CC, CFLAGS, LDFLAGS,'
	@echo 'FC, SYSCONFDIR, PYTHONDIR, PAPI_CUDA_ROOT and PAPI_ROCM_ROOT (see docs/gpu.md),'
	@echo 'V=1 (show commands), WERROR=1, KPAPI_CACHE (default ~/.cache/kpapi).'
