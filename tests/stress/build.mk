# SPDX-License-Identifier: BSD-3-Clause

objects_in = $(patsubst %.c,$(O)/obj/%.o,$(wildcard tests/stress/$1/*.c))

$(O)/obj/tests/stress/%.o: OWN_CPPFLAGS := -Itests/harness/support -Itests/stress/common $(LIB_CPPFLAGS)
$(O)/stress-tests/%: private OWN_LDLIBS := -Wl,-z,now -lpapi -lcmocka -lmnl -pthread

define stress_program
$(O)/stress-tests/$1: $(call objects_in,$1) $(call objects_in,common) $(TEST_SUPPORT) \
		$(O)/lib/libpapi.so
	$$(link)
endef
$(foreach part,fuzz races faults limits scale,$(eval $(call stress_program,$(part))))

.PHONY: stress

stress: ## the fuzzers, races, failed allocations and limits, at full length
	$(Q)scripts/install-packages build check guests
	$(Q)$(MAKE) sanitized
	$(Q)O=$(O) tests/run stress

include tests/stress/library/build.mk
