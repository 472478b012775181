# SPDX-License-Identifier: BSD-3-Clause

GUEST ?= amd
RUN ?= sh
SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all
SUBMAKE = $(MAKE) -j $(shell nproc)

programs_in = $(patsubst tests/$1/%.c,$(O)/$1-tests/%,$(wildcard tests/$1/*.c))
TEST_SUPPORT := $(O)/obj/tests/support.a

$(O)/obj/tests/%.o: OWN_CPPFLAGS := -Itests/support
$(O)/obj/tests/unit/%.o: OWN_CPPFLAGS := -Itests/support -Itools/common $(LIB_CPPFLAGS)
$(O)/obj/tests/guest/rival.o: OWN_CPPFLAGS := -Itests/support $(LIB_CPPFLAGS)
$(O)/obj/tests/%.o: OWN_CFLAGS := -pthread -Wno-unused-parameter

$(TEST_SUPPORT): $(patsubst %.c,$(O)/obj/%.o,$(wildcard tests/support/*.c))
	$(Q)rm -f $@
	$(Q)$(AR) rcs $@ $^

# Bound at load, so that the first call of a function counts the same as the second.
$(O)/api-tests/% $(O)/guest-tests/% $(O)/components-tests/%: private OWN_LDLIBS := \
	-Wl,-z,now -lpapi -lcmocka -lmnl -pthread
$(O)/unit-tests/%: private OWN_LDLIBS := $(LIB_LDLIBS) -lcmocka -ljansson -lm

$(O)/unit-tests/%: $(O)/obj/tests/unit/%.o $(TEST_SUPPORT) $(TOOLS_COMMON) $(O)/lib/libpapi.a
	$(link)
$(O)/api-tests/%: $(O)/obj/tests/api/%.o $(TEST_SUPPORT) $(O)/lib/libpapi.so
	$(link)
$(O)/guest-tests/%: $(O)/obj/tests/guest/%.o $(TEST_SUPPORT) $(O)/lib/libpapi.so
	$(link)
$(O)/components-tests/%: $(O)/obj/tests/components/%.o $(TEST_SUPPORT) $(O)/lib/libpapi.so
	$(link)

# The toolkit's archive comes before those that it needs.
CAT_TEST_INPUTS := $(O)/obj/tools/cat.a $(TEST_SUPPORT) $(TOOLS_COMMON) $(O)/lib/libpapi.a
$(O)/obj/tests/unit/cat_fit.o: OWN_CPPFLAGS += -Itools
$(O)/unit-tests/cat_fit: $(O)/obj/tests/unit/cat_fit.o \
		$(addprefix $(O)/obj/tools/papi/analyze/,fit.o preset_check.o signature.o) $(CAT_TEST_INPUTS)
	$(link)
$(O)/obj/tests/cat/%.o: OWN_CPPFLAGS := -Itools/common -idirafter /usr/include
$(O)/cat-tests/driver: private OWN_LDLIBS := -lpapi -ljansson -lm
$(O)/cat-tests/driver: $(O)/obj/tests/cat/driver.o $(O)/obj/tools/cat.a $(TOOLS_COMMON) \
		$(O)/lib/libpapi.so
	$(link)

$(O)/guest-tests/compat32: tests/guest/32bit/compat.c $(wildcard uapi/linux/*.h)
	$(call say,CC,$@)
	$(Q)mkdir -p $(@D)
	$(Q)$(CC) -m32 -static $(ALL_CPPFLAGS) -idirafter /usr/include/x86_64-linux-gnu \
		$(ALL_CFLAGS) -o $@ $<

include tests/record/build.mk

.PHONY: host-programs guest-programs guest-programs-32 sanitized check test test-all lint vm bench

host-programs: all $(call programs_in,unit) $(call programs_in,api)
guest-programs: all examples $(call programs_in,api) $(call programs_in,guest)
host-programs: $(call programs_in,components)
guest-programs: $(O)/components-tests/soft_roce
guest-programs-32: $(O)/guest-tests/compat32

sanitized:
	$(Q)scripts/install-packages build check
	$(Q)$(SUBMAKE) -s O=$(O)/asan WERROR=1 CFLAGS='-O1 -g $(SANITIZE)' host-programs

check: sanitized ## the host tests, under ASan and UBSan
	$(Q)O=$(O) tests/run host

lint: ## the formatters, linters and static checks
	$(Q)scripts/install-packages build check guests lint
	$(Q)O=$(O) tests/run lint

test: sanitized ## linters, host tests, KUnit and the guests
	$(Q)scripts/install-packages guests lint
	$(Q)O=$(O) tests/run all

test-all: sanitized ## that, and the long jobs: packages, more kernels and machines, Slurm
	$(Q)scripts/install-packages guests lint
	$(Q)O=$(O) tests/run all long

vm: ## RUN='...' as root in a guest with the module loaded; GUEST= picks it
	$(Q)scripts/install-packages build check guests
	$(Q)O=$(O) tests/rig/prepare $(GUEST)
	$(Q)O=$(O) tests/rig/vm --host-files $(GUEST) "$$VM_COMMAND"

# As typed: neither make nor the shell gets to expand it.
vm: export VM_COMMAND := $(value RUN)
unexport RUN

bench: ## the cost of each call beside upstream PAPI's, in the x86 guest; HERE=1 for this machine
	$(Q)scripts/install-packages build check $(if $(HERE),,guests)
	$(Q)O=$(O) tests/bench/run $(if $(HERE),--here)

include tests/stress/build.mk
include tests/gpu/build.mk
