# SPDX-License-Identifier: BSD-3-Clause
# What the scripts in tests/tools/record/guest sample. The tests need these very flags.

RECORD_WORKLOAD_FLAGS := -D_GNU_SOURCE -O1 -g $(WARNINGS)

$(O)/guest-tests/workload: tests/tools/record/workload.c tests/tools/record/work.h
	$(call say,CC,$@)
	$(Q)mkdir -p $(@D)
	$(Q)$(CC) $(RECORD_WORKLOAD_FLAGS) -fPIE -pie -pthread -o $@ $< -ldl

$(O)/guest-tests/workload-%.so: tests/tools/record/library.c tests/tools/record/work.h
	$(call say,CC,$@)
	$(Q)mkdir -p $(@D)
	$(Q)$(CC) $(RECORD_WORKLOAD_FLAGS) -fPIC -shared -DNAME=in_$* -o $@ $<

$(O)/guest-tests/calls: OWN_CFLAGS := -fomit-frame-pointer
$(O)/guest-tests/calls-fp: OWN_CFLAGS := -fno-omit-frame-pointer
$(O)/guest-tests/calls $(O)/guest-tests/calls-fp: tests/tools/record/stacks/calls.c tests/tools/record/work.h
	$(call say,CC,$@)
	$(Q)mkdir -p $(@D)
	$(Q)$(CC) $(RECORD_WORKLOAD_FLAGS) -O2 $(OWN_CFLAGS) -fopenmp -o $@ $< -lm

$(O)/guest-tests/arrays: tests/tools/record/arrays.c
	$(call say,CC,$@)
	$(Q)mkdir -p $(@D)
	$(Q)$(CC) $(RECORD_WORKLOAD_FLAGS) -pthread -o $@ $<

# Stacks are recorded only on these.
ifneq ($(filter x86_64-% aarch64-%,$(shell $(CC) -dumpmachine)),)
guest-programs: $(addprefix $(O)/guest-tests/,calls calls-fp arrays)
endif
guest-programs: $(addprefix $(O)/guest-tests/workload,-first.so -second.so) $(O)/guest-tests/workload

# The reader of recordings stands alone, so that it can be tested and fuzzed without the rest.
$(O)/obj/tests/tools/unit/recording.o: OWN_CPPFLAGS := -Itests/harness/support -Itools/papi \
	-Itools/common -Ilib
$(O)/unit-tests/recording: $(O)/obj/tools/papi/profile/recording.o
