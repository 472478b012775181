# SPDX-License-Identifier: BSD-3-Clause
# The papi program, from every C file below this folder, and its bash completion.

$(O)/obj/tools/papi/%.o: OWN_CPPFLAGS := -Itools -Itools/common -Itools/papi -Ilib \
	-DSYSCONFDIR='"$(SYSCONFDIR)"'

$(O)/bin/papi: private OWN_LDLIBS := -lpapi -lmnl -ljansson -ldw -lelf -lm -pthread
$(O)/bin/papi: $(patsubst %.c,$(O)/obj/%.o,$(sort $(shell find tools/papi -name '*.c'))) \
		$(REGION_READER) $(O)/obj/tools/cat.a \
		$(TOOLS_COMMON) $(O)/lib/libpapi.so
	$(link)

.PHONY: install-papi

all: $(O)/bin/papi
install: install-papi

install-papi: $(O)/bin/papi
	$(Q)install -Dm755 -t $(DESTDIR)$(BINDIR) $<
	$(Q)install -Dm644 tools/papi/completion.bash $(DESTDIR)$(DATADIR)/bash-completion/completions/papi
