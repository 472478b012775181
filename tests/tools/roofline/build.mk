# SPDX-License-Identifier: BSD-3-Clause
# The tests that call the functions of tools/papi/roofline.

$(O)/obj/tools/papi/roofline.a: $(O)/obj/tools/papi/chart_style.o \
		$(patsubst %.c,$(O)/obj/%.o,$(wildcard tools/papi/roofline/*.c))
	$(Q)rm -f $@
	$(Q)$(AR) rcs $@ $^

ROOFLINE_UNITS := roofline_chart roofline_kernels roofline_plan

$(ROOFLINE_UNITS:%=$(O)/obj/tests/tools/unit/%.o) $(O)/obj/tests/lib/guest/x86_64/roofline_counts.o: \
	OWN_CPPFLAGS += -Itools/papi
$(O)/unit-tests/roofline_plan: private OWN_LDLIBS += -lhwloc
$(ROOFLINE_UNITS:%=$(O)/unit-tests/%): $(O)/unit-tests/%: $(O)/obj/tests/tools/unit/%.o \
		$(O)/obj/tools/papi/roofline.a $(TEST_SUPPORT) $(TOOLS_COMMON) $(O)/lib/libpapi.a
	$(link)

$(O)/guest-tests/roofline_counts: private OWN_LDLIBS += -lm
$(O)/guest-tests/roofline_counts: $(O)/obj/tools/papi/roofline.a
