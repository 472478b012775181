# SPDX-License-Identifier: BSD-3-Clause
# The papi program, from every C file below this folder, and its bash completion.

$(O)/obj/tools/papi/%.o: OWN_CPPFLAGS := -Itools -Itools/common -Itools/papi -Ilib \
	-DSYSCONFDIR='"$(SYSCONFDIR)"'
$(O)/obj/tools/papi/metrics/metric_file.o: OWN_CPPFLAGS += \
	-DSITE_METRIC_DIR='"$(SYSCONFDIR)/papi/metrics"'

$(O)/obj/tools/papi/built_in_metrics.c: scripts/embed-files tools/papi/metrics/built_in \
		$(sort $(wildcard tools/papi/metrics/built_in/*.json))
	$(call say,GEN,$@)
	$(Q)mkdir -p $(@D)
	$(Q)$< metrics/metric_file.h embedded_file built_in_metrics $(filter %.json,$^) >$@

$(O)/obj/tools/papi/flame_graph_script.c: scripts/embed-files tools/papi/profile/flame_graph.js
	$(call say,GEN,$@)
	$(Q)mkdir -p $(@D)
	$(Q)$< embedded_file.h embedded_file flame_graph_script $(filter %.js,$^) >$@

PAPI_EMBEDDED := $(addprefix $(O)/obj/tools/papi/,built_in_metrics.o flame_graph_script.o)

$(PAPI_EMBEDDED): %.o: %.c
	$(compile)

$(O)/bin/papi: private OWN_LDLIBS := -lpapi -lmnl -ljansson -ldw -lelf -lm -pthread
$(O)/bin/papi: $(patsubst %.c,$(O)/obj/%.o,$(sort $(shell find tools/papi -name '*.c'))) \
		$(PAPI_EMBEDDED) $(REGION_READER) $(O)/obj/tools/cat.a \
		$(TOOLS_COMMON) $(O)/lib/libpapi.so
	$(link)

.PHONY: install-papi

all: $(O)/bin/papi
install: install-papi

install-papi: $(O)/bin/papi
	$(Q)install -Dm755 -t $(DESTDIR)$(BINDIR) $<
	$(Q)install -Dm644 tools/papi/completion.bash $(DESTDIR)$(DATADIR)/bash-completion/completions/papi
