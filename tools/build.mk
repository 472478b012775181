# SPDX-License-Identifier: BSD-3-Clause
# tools/common serves all tools. tools/region_reader serves papi and papi_hl_output_writer.
# Each tools/classic/papi_*.c is a program; the other files there are shared among them.

TOOLS_COMMON := $(O)/obj/tools/common.a
REGION_READER := $(patsubst %.c,$(O)/obj/%.o,$(wildcard tools/region_reader/*.c))

$(O)/obj/tools/%.o: OWN_CPPFLAGS := -Itools -Itools/common -Ilib

$(O)/obj/tools/page_style.c: scripts/embed-files tools/common/page.css
	$(call say,GEN,$@)
	$(Q)mkdir -p $(@D)
	$(Q)$< embedded_file.h embedded_file page_style tools/common/page.css >$@

$(O)/obj/tools/page_style.o: $(O)/obj/tools/page_style.c
	$(compile)

# The tools share the library's UTF-8 decoder, its notion of a run and its synonyms of events, which
# libpapi.so does not export.
$(TOOLS_COMMON): $(patsubst %.c,$(O)/obj/%.o,$(wildcard tools/common/*.c)) \
		$(O)/obj/tools/page_style.o \
		$(addprefix $(O)/obj/lib/base/,event_synonyms.o printable.o launch.o archive.o note.o \
			run_directory.o)
	$(Q)rm -f $@
	$(Q)$(AR) rcs $@ $^

CLASSIC_MAINS := $(wildcard tools/classic/papi_*.c)
CLASSIC_SHARED := $(filter-out $(CLASSIC_MAINS),$(wildcard tools/classic/*.c))
CLASSIC_TOOLS := $(CLASSIC_MAINS:tools/classic/%.c=$(O)/bin/%)

$(CLASSIC_TOOLS): private OWN_LDLIBS := -lpapi -lm
$(CLASSIC_TOOLS): $(O)/bin/%: $(O)/obj/tools/classic/%.o $(CLASSIC_SHARED:%.c=$(O)/obj/%.o) \
		$(TOOLS_COMMON) $(O)/lib/libpapi.so
	$(link)

.PHONY: install-tools
all: $(CLASSIC_TOOLS)
install: install-tools

install-tools: $(CLASSIC_TOOLS)
	$(call say,INSTALL,$(DESTDIR)$(BINDIR))
	$(Q)install -D -t $(DESTDIR)$(BINDIR) $^

include $(wildcard tools/*/build.mk)
