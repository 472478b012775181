# SPDX-License-Identifier: GPL-2.0-only
# make -C KDIR M=$PWD modules

obj-m := papi.o

papi-y := $(addprefix kmod/, abi.o attr.o background.o buffer.o connection.o context.o \
	counter.o debug_store.o device.o exec_watch.o fit.o gate.o group.o histogram.o holders.o \
	hook.o kernel_set.o main.o \
	mapping.o netlink.o observer.o overflow.o page.o page_guard.o page_software.o page_time.o \
	parking.o pmu.o pmu_watch.o quota.o read.o region.o registry.o rescheduler.o rights.o \
	ring.o sampler.o set.o side_band.o side_band_hooks.o starvation.o stream.o \
	stream_sample.o target.o throttle.o)

# PAPI_KUNIT=y links in the KUnit suites, which are for x86 and run whenever the module loads.
papi-$(PAPI_KUNIT) += $(patsubst $(src)/%.c,%.o,$(wildcard $(src)/kmod/kunit/*_kunit.c))

ccflags-y := -I$(src)/uapi -I$(src)/kmod/include -include $(obj)/kmod/compat/probes.h \
	-include $(src)/kmod/compat/compat.h

# Vendors backport, so ask the compiler what this kernel has, never its version number.
papi-probes := $(wildcard $(src)/kmod/compat/probes/*.c)

quiet_cmd_papi_probe = PROBE   $@
      cmd_papi_probe = $(CONFIG_SHELL) $(src)/kmod/compat/probe $(KERNELRELEASE) \
	$(objtree)/Module.symvers \
	$(CC) $(NOSTDINC_FLAGS) $(LINUXINCLUDE) $(KBUILD_CPPFLAGS) $(KBUILD_CFLAGS) \
	-include $(srctree)/include/linux/compiler_types.h >$@

$(obj)/kmod/compat/probes.h: $(papi-probes) $(src)/kmod/compat/probe FORCE
	$(call if_changed,papi_probe)

$(addprefix $(obj)/,$(papi-y)): $(obj)/kmod/compat/probes.h

targets += kmod/compat/probes.h
clean-files += kmod/compat/probes.h
