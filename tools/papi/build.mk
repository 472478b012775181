# SPDX-License-Identifier: BSD-3-Clause
# The papi program, from every C file below this folder, and its bash completion.

$(O)/obj/tools/papi/%.o: OWN_CPPFLAGS := -Itools -Itools/common -Itools/papi -Ilib \
	-DSYSCONFDIR='"$(SYSCONFDIR)"'

$(O)/obj/tools/papi/chart_style.c: scripts/embed-files tools/papi/roofline/chart.css
	$(call say,GEN,$@)
	$(Q)mkdir -p $(@D)
	$(Q)$< embedded_file.h embedded_file chart_style tools/papi/roofline/chart.css >$@

$(O)/obj/tools/papi/flame_graph_script.c: scripts/embed-files tools/papi/profile/flame_graph.js
	$(call say,GEN,$@)
	$(Q)mkdir -p $(@D)
	$(Q)$< embedded_file.h embedded_file flame_graph_script $(filter %.js,$^) >$@

PAPI_EMBEDDED := $(addprefix $(O)/obj/tools/papi/,chart_style.o flame_graph_script.o)

$(PAPI_EMBEDDED): %.o: %.c
	$(compile)

# The speed of these loops is a measurement, so the user's options must not change their code.
$(O)/obj/tools/papi/roofline/kernels_portable.o: override CFLAGS += -O2 -fno-sanitize=all \
	-fno-lto -fno-fast-math -ffp-contract=fast -fno-tree-vectorize -fno-tree-slp-vectorize

$(O)/bin/papi: private OWN_LDLIBS := -lpapi -lmnl -ljansson -ldw -lelf -ldeflate -lhwloc -lm \
	-pthread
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
