# SPDX-License-Identifier: BSD-3-Clause
# Installing on a node, taking it off again, and packages; see docs/admin.md.

LIBEXECDIR ?= $(PREFIX)/libexec
MODULEFILEDIR ?= $(DATADIR)/modulefiles
# Holds udev/, systemd/, modules-load.d/ and the like. Packages use /usr/lib.
SYSTEMDIR ?= $(SYSCONFDIR)
DKMS ?= dkms
DKMS_SOURCE_TREE ?= /usr/src

comma := ,
MACHINE = $(shell $(CC) -dumpmachine)
DIST := kpapi-$(VERSION)
TARBALL := $(O)/$(DIST).tar.gz
DKMS_SOURCE = $(DESTDIR)$(DKMS_SOURCE_TREE)/$(DIST)
API_VERSION = $(shell sed -n 's/^Version: //p' lib/papi.pc.in)
STATIC_LDLIBS = $(shell sed -n 's/^Libs.private: //p' lib/papi.pc.in)
TEMPLATE_VARIABLES := VERSION API_VERSION STATIC_LDLIBS PREFIX BINDIR LIBDIR INCLUDEDIR DATADIR \
		      SYSCONFDIR PYTHONDIR

# install_template MODE TEMPLATE PATH
install_template = $(Q)sed $(foreach name,$(TEMPLATE_VARIABLES),-e 's|@$(name)@|$($(name))|g') \
	$2 | install -Dm$1 /dev/stdin $(DESTDIR)$3
# install_line TEXT PATH
install_line = $(Q)echo '$1' | install -Dm644 /dev/stdin $(DESTDIR)$2
# install_settings FILE: never over the site's own.
install_settings = $(Q)test -e $(DESTDIR)$(SYSCONFDIR)/papi/$(notdir $1) || \
	install -Dm644 -t $(DESTDIR)$(SYSCONFDIR)/papi $1

.PHONY: install-cmake install-modulefile install-private-pc install-node install-cluster \
	install-monitor install-monitor-service spare-source-tree install-dkms-source dkms-install dkms-uninstall uninstall dist deb rpm spack FORCE

install-headers: install-cmake
install: install-modulefile

install-cmake:
	$(call install_template,644,packaging/cmake/PAPIConfig.cmake.in,$(LIBDIR)/cmake/PAPI/PAPIConfig.cmake)
	$(call install_template,644,packaging/cmake/PAPIConfigVersion.cmake.in,$(LIBDIR)/cmake/PAPI/PAPIConfigVersion.cmake)

install-modulefile:
	$(call install_template,644,packaging/modulefile.in,$(MODULEFILEDIR)/kpapi/$(VERSION))

# For packages, whose prefix is off the loader's path: "pkg-config kpapi".
install-private-pc:
	$(call install_template,644,-e 's|^Libs: |&-Wl$(comma)-rpath$(comma)$${libdir} |' lib/papi.pc.in,$(SYSTEM_LIBDIR)/pkgconfig/kpapi.pc)

install-node: ## the group, the udev rule, loading at boot and standing grants, under /etc
	$(Q)install -Dm644 -t $(DESTDIR)$(SYSTEMDIR)/udev/rules.d packaging/60-papi.rules
	$(call install_line,papi,$(SYSTEMDIR)/modules-load.d/papi.conf)
	$(call install_line,g papi -,$(SYSTEMDIR)/sysusers.d/papi.conf)
	$(call install_template,644,packaging/papi-grants.service.in,$(SYSTEMDIR)/systemd/system/papi-grants.service)
	$(call install_settings,packaging/grants)
	$(Q)case $(MACHINE) in aarch64*) \
		install -Dm644 -t $(DESTDIR)$(SYSTEMDIR)/sysctl.d packaging/60-papi-arm64.conf; esac

install-cluster: ## on top of that, cluster mode and Slurm's prolog and epilog
	$(Q)install -Dm644 -t $(DESTDIR)$(SYSTEMDIR)/udev/rules.d packaging/slurm/*.rules
	$(Q)install -Dm644 -t $(DESTDIR)$(SYSTEMDIR)/modprobe.d packaging/slurm/papi-cluster.conf
	$(call install_template,755,packaging/slurm/slurm-prolog.in,$(LIBEXECDIR)/papi/slurm-prolog)
	$(call install_template,755,packaging/slurm/slurm-epilog.in,$(LIBEXECDIR)/papi/slurm-epilog)
	$(call install_settings,packaging/slurm/slurm.conf)

install-monitor: install-monitor-http install-monitor-service ## on top of install-node, the service of "papi monitor"; needs libmicrohttpd

install-monitor-service:
	$(call install_template,644,packaging/monitor/papi-monitor.service.in,$(SYSTEMDIR)/systemd/system/papi-monitor.service)
	$(Q)install -Dm644 -t $(DESTDIR)$(SYSTEMDIR)/systemd/system packaging/monitor/papi-monitor.socket
	$(call install_template,644,packaging/monitor/modprobe.conf.in,$(SYSTEMDIR)/modprobe.d/papi-monitor.conf)
	$(call install_line,u papi-monitor - "papi monitor",$(SYSTEMDIR)/sysusers.d/papi-monitor.conf)
	$(call install_settings,packaging/monitor/monitor.conf)

# DKMS's directory has the name that the unpacked tarball has, and is deleted.
spare-source-tree:
	$(Q)test ! -e $(DKMS_SOURCE)/Makefile || \
		{ echo 'DKMS needs $(DKMS_SOURCE): move that source tree elsewhere.' >&2; exit 1; }

install-dkms-source: spare-source-tree
	$(Q)rm -rf $(DKMS_SOURCE)
	$(Q)install -d $(DKMS_SOURCE)
	$(Q)tar -c --exclude=kunit --exclude=build.mk --exclude=probes.h --exclude='*.o' \
		--exclude='.*.cmd' --mode=u+w,go=rX dkms.conf Kbuild kmod uapi | \
		tar -C $(DKMS_SOURCE) -xp --no-same-owner

# DKMS would keep a module that it built from earlier sources of this version.
dkms-install: dkms-uninstall ## have DKMS build and install papi.ko, now and for each new kernel
	$(Q)$(MAKE) install-dkms-source
	$(Q)$(DKMS) add kpapi/$(VERSION)
	$(Q)$(DKMS) install kpapi/$(VERSION) $(DKMS_KERNELS:%=-k %)

dkms-uninstall: spare-source-tree ## remove it from DKMS and from every kernel
	$(Q)test -z '$(DESTDIR)' || { echo 'For DESTDIR, use install-dkms-source.' >&2; exit 1; }
	$(Q)command -v $(firstword $(DKMS)) >/dev/null || \
		{ echo 'There is no $(firstword $(DKMS)): install it, and run this as root.' >&2; exit 1; }
	$(Q)test -z "$$($(DKMS) status kpapi/$(VERSION))" || $(DKMS) remove kpapi/$(VERSION) --all
	$(Q)rm -rf $(DKMS_SOURCE)

uninstall_target = $(Q)+packaging/uninstall '$(DESTDIR)' '$(SYSCONFDIR)/papi' $(MAKE) -s

uninstall: ## remove what install puts in; likewise uninstall-node and so on
	$(uninstall_target) install

uninstall-%: FORCE
	$(uninstall_target) install-$*

dist: $(TARBALL) ## the source tarball

$(TARBALL): FORCE
	$(Q)mkdir -p $(@D)
	$(Q)packaging/make-tarball $(DIST) $@

deb: $(O)/deb/built ## Debian packages, in build/deb

$(O)/deb/built: $(TARBALL)
	$(Q)packaging/make-deb $< $(VERSION) $(@D)
	$(Q)touch $@

rpm: $(TARBALL) ## RPM packages, in build/rpm
	$(Q)rm -rf $(O)/rpm
	$(Q)env -u MAKEFLAGS -u MFLAGS rpmbuild -tb --define '_topdir $(abspath $(O))/rpm' \
		$(RPMBUILD_ARGS) $<

spack: $(TARBALL) ## a Spack repository with a recipe for that tarball, in build/spack
	$(Q)mkdir -p $(O)/spack/packages/kpapi
	$(Q)cp $< $(O)/spack
	$(Q)printf 'repo:\n  namespace: kpapi\n' >$(O)/spack/repo.yaml
	$(Q)sed -e 's|@VERSION@|$(VERSION)|' -e 's|@TARBALL@|$(abspath $(O))/spack/$(<F)|' \
		-e "s|@SHA256@|$$(sha256sum <$< | cut -d ' ' -f 1)|" packaging/spack/package.py.in \
		>$(O)/spack/packages/kpapi/package.py
