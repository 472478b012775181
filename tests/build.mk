# SPDX-License-Identifier: BSD-3-Clause

GUEST ?= amd
RUN ?= sh
SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all
SUBMAKE = $(MAKE) -j $(shell nproc)

TEST_SUPPORT := $(O)/obj/tests/harness/support.a

$(O)/obj/tests/%.o: OWN_CPPFLAGS := -Itests/harness/support
$(O)/obj/tests/lib/unit/%.o $(O)/obj/tests/tools/unit/%.o: OWN_CPPFLAGS := \
	-Itests/harness/support -Itools/common $(LIB_CPPFLAGS)
$(O)/obj/tests/module/rival.o: OWN_CPPFLAGS := -Itests/harness/support $(LIB_CPPFLAGS)
$(O)/obj/tests/%.o: OWN_CFLAGS := -pthread -Wno-unused-parameter

$(TEST_SUPPORT): $(patsubst %.c,$(O)/obj/%.o,$(wildcard tests/harness/support/*.c))
	$(Q)rm -f $@
	$(Q)$(AR) rcs $@ $^

# Bound at load, so that the first call of a function counts the same as the second.
$(O)/api-tests/% $(O)/guest-tests/% $(O)/components-tests/%: private OWN_LDLIBS := \
	-Wl,-z,now -lpapi -lcmocka -lmnl -pthread
$(O)/unit-tests/%: private OWN_LDLIBS := $(LIB_LDLIBS) -lcmocka -ljansson -lm
$(O)/obj/tests/lib/unit/companions.o: OWN_CFLAGS += -Wno-missing-prototypes
$(O)/unit-tests/companions: private OWN_LDLIBS += \
	$(foreach name,papi_cpu_pmu_has_event syscall ioctl open read close mmap,-Wl,--wrap=$(name))
$(O)/obj/tests/lib/unit/core_types.o: OWN_CFLAGS += -Wno-missing-prototypes
$(O)/unit-tests/core_types: private OWN_LDLIBS += \
	$(foreach name,papi_cpu_id syscall open scandir,-Wl,--wrap=$(name))

# test_programs KIND FOLDER LIBRARIES: build each tests/FOLDER/NAME.c as $(O)/KIND-tests/NAME,
# and add it to the list KIND_programs.
define test_programs
$1_programs += $(patsubst tests/$2/%.c,$(O)/$1-tests/%,$(wildcard tests/$2/*.c))
$(O)/$1-tests/%: $(O)/obj/tests/$2/%.o $(TEST_SUPPORT) $3
	$$(link)
endef
$(foreach folder,lib/unit tools/unit, \
	$(eval $(call test_programs,unit,$(folder),$(TOOLS_COMMON) $(O)/lib/libpapi.a)))
X86_64_FOLDERS := $(if $(filter x86_64-%,$(shell $(CC) -dumpmachine)), \
	lib/guest/x86_64 harness/workloads/x86_64)
$(foreach folder,lib/guest module harness/workloads $(X86_64_FOLDERS), \
	$(eval $(call test_programs,guest,$(folder),$(O)/lib/libpapi.so)))
$(eval $(call test_programs,api,lib/api,$(O)/lib/libpapi.so))
$(eval $(call test_programs,components,lib/components,$(O)/lib/libpapi.so))

# The toolkit's archive comes before those that it needs.
CAT_TEST_INPUTS := $(O)/obj/tools/cat.a $(TEST_SUPPORT) $(TOOLS_COMMON) $(O)/lib/libpapi.a
$(O)/obj/tests/tools/unit/cat_fit.o: OWN_CPPFLAGS += -Itools
$(O)/unit-tests/cat_fit: $(O)/obj/tests/tools/unit/cat_fit.o \
		$(addprefix $(O)/obj/tools/papi/analyze/,fit.o preset_check.o signature.o) $(CAT_TEST_INPUTS)
	$(link)
$(O)/obj/tests/tools/unit/monitor.o: OWN_CPPFLAGS += -Itools/papi
$(O)/unit-tests/monitor: $(O)/obj/tests/tools/unit/monitor.o \
		$(addprefix $(O)/obj/tools/papi/monitor/,host_list.o portion.o units.o) $(TEST_SUPPORT)
	$(link)
$(O)/obj/tests/tools/cat/%.o: OWN_CPPFLAGS := -Itools/common -idirafter /usr/include
$(O)/cat-tests/driver: private OWN_LDLIBS := -lpapi -ljansson -lm
$(O)/cat-tests/driver: $(O)/obj/tests/tools/cat/driver.o $(O)/obj/tools/cat.a $(TOOLS_COMMON) \
		$(O)/lib/libpapi.so
	$(link)

guest_programs += $(if $(X86_64_FOLDERS),$(O)/guest-tests/bare_bottlenecks)
$(O)/guest-tests/bare_bottlenecks: tests/harness/workloads/x86_64/known_bottlenecks.c \
		$(O)/obj/tests/harness/support/loops.o
	$(call say,CC,$@)
	$(Q)mkdir -p $(@D)
	$(Q)$(CC) -static -DWITHOUT_PAPI -Itests/harness/support $(ALL_CPPFLAGS) $(ALL_CFLAGS) \
		-Wno-unused-parameter -o $@ $^

$(O)/guest-tests/compat32: tests/module/32bit/compat.c $(wildcard uapi/linux/*.h)
	$(call say,CC,$@)
	$(Q)mkdir -p $(@D)
	$(Q)$(CC) -m32 -static $(ALL_CPPFLAGS) -idirafter /usr/include/x86_64-linux-gnu \
		$(ALL_CFLAGS) -o $@ $<

include tests/tools/record/build.mk
include tests/tools/roofline/build.mk

.PHONY: host-programs guest-programs guest-programs-32 sanitized check test test-all lint vm bench

host-programs: all monitor $(unit_programs) $(api_programs) $(components_programs) \
	$(O)/guest-tests/without_perf
guest-programs: all examples $(api_programs) $(guest_programs) $(O)/components-tests/soft_roce
guest-programs-32: $(O)/guest-tests/compat32

sanitized:
	$(Q)$(SUBMAKE) -s O=$(O)/asan WERROR=1 CFLAGS='-O1 -g $(SANITIZE)' host-programs

check: ## the host tests, under ASan and UBSan; installs nothing
	$(Q)scripts/install-packages --check build check
	$(Q)$(MAKE) sanitized
	$(Q)O=$(O) tests/run host

lint: ## the formatters, linters and static checks
	$(Q)scripts/install-packages build check guests lint
	$(Q)O=$(O) tests/run lint

test: ## linters, host tests, KUnit and the guests
	$(Q)scripts/install-packages build check guests lint
	$(Q)$(MAKE) sanitized
	$(Q)O=$(O) tests/run all

test-all: ## that, and the long jobs: packages, more kernels and machines, Slurm
	$(Q)scripts/install-packages build check guests lint
	$(Q)$(MAKE) sanitized
	$(Q)O=$(O) tests/run all long

vm: ## RUN='...' as root in a guest with the module loaded; GUEST= picks it
	$(Q)scripts/install-packages build check guests
	$(Q)O=$(O) tests/harness/rig/prepare $(GUEST)
	$(Q)O=$(O) tests/harness/rig/vm --host-files $(GUEST) "$$VM_COMMAND"

# As typed: neither make nor the shell gets to expand it.
vm: export VM_COMMAND := $(value RUN)
unexport RUN

bench: ## the cost of each call beside upstream PAPI's, in the x86 guest; HERE=1 for this machine, ONLY='TOPIC...' for some rows
	$(Q)scripts/install-packages build check $(if $(HERE),,guests)
	$(Q)O=$(O) tests/bench/run $(if $(HERE),--here) $(ONLY)

include tests/stress/build.mk
include tests/lib/gpu/build.mk
include tests/here/build.mk
