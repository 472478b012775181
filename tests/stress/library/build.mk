# SPDX-License-Identifier: BSD-3-Clause
# The library's stress tests. Each needs a build with its sanitizer; see jobs.sh.

LIBRARY_STRESS := $(addprefix $(O)/obj/tests/stress/,allocations threads parsers)
$(addsuffix /%.o,$(LIBRARY_STRESS)): OWN_CPPFLAGS := -Itests/harness/support -Isde/include $(LIB_CPPFLAGS)
$(O)/obj/tests/stress/allocations/scenarios.o: OWN_CFLAGS += -Wno-missing-field-initializers

# Both libraries are linked in, so that their calls can be diverted.
$(O)/stress-tests/allocations: private OWN_LDLIBS = -rdynamic $(LIB_LDLIBS) -lcmocka -ljansson \
	$(shell nm $(O)/obj/tests/stress/allocations/inject.o | sed -n 's/.* T __wrap_/-Wl,--wrap=/p')
$(O)/stress-tests/allocations: $(call objects_in,allocations) $(O)/obj/tests/stress/parsers/tree.o \
		$(patsubst %.c,$(O)/obj/%.o,$(wildcard sde/*.c)) $(TEST_SUPPORT) $(O)/lib/libpapi.a
	$(link)

$(O)/stress-tests/threads: private OWN_LDLIBS := -rdynamic -lpapi -lsde -lcmocka -pthread
$(O)/stress-tests/threads: $(call objects_in,threads) $(TEST_SUPPORT) $(O)/lib/libpapi.so \
		$(O)/lib/libsde.so
	$(link)

# With clang this is a libFuzzer program, and with another compiler it only replays files.
PARSED_BY_TOOLS := $(filter-out %/main.c,$(sort $(shell find tools/papi \
	tools/hl_output_writer tools/region_reader -name '*.c')))
$(addprefix $(O)/obj/tests/stress/parsers/,cat.o metrics.o tools.o): OWN_CPPFLAGS := -Itools/papi \
	-Itools -Ilib -Itools/common -Itools/hl_output_writer -Itests/harness/support

$(O)/obj/tools/parsed.a: $(PARSED_BY_TOOLS:%.c=$(O)/obj/%.o) $(PAPI_EMBEDDED)
	$(Q)rm -f $@
	$(Q)$(AR) qcs $@ $^

$(O)/stress-tests/parsers: private OWN_LDLIBS := $(if $(findstring clang,$(CC)),-fsanitize=fuzzer) \
	-Wl,--wrap=fopen,--wrap=fail_required,--wrap=exit,--wrap=errx $(LIB_LDLIBS) \
	-lcmocka -lmnl -ljansson -ldw -lelf -ldeflate -lhwloc -lm
$(O)/stress-tests/parsers: $(call objects_in,parsers) $(O)/obj/tools/parsed.a $(CAT_ARCHIVE) \
		$(TEST_SUPPORT) $(TOOLS_COMMON) $(O)/lib/libpapi.a
	$(link)
