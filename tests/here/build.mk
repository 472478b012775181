# SPDX-License-Identifier: BSD-3-Clause

HERE_PROGRAM := $(O)/guest-tests/check_pmu

# The loops' counts are known only for optimised code, whatever CFLAGS says.
$(O)/obj/tests/here/%.o: override CFLAGS += -O2
$(HERE_PROGRAM): private OWN_LDLIBS := -Wl,-z,now -lpapi -pthread
$(HERE_PROGRAM): $(patsubst %.c,$(O)/obj/%.o,$(wildcard tests/here/*.c)) \
		$(O)/obj/tests/harness/support/spin.o $(O)/lib/libpapi.so
	$(link)

.PHONY: test-here

guest-programs: $(HERE_PROGRAM)

test-here: all $(HERE_PROGRAM) ## check this machine's own PMU, without root, and write a report
	$(Q)O=$(O) tests/here/report $(O) $(O)
