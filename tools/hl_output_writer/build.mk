# SPDX-License-Identifier: BSD-3-Clause
# papi_hl_output_writer, and its wrapper with the name of upstream's Python script.

WRITER_OBJECTS := $(patsubst %.c,$(O)/obj/%.o,$(wildcard tools/hl_output_writer/*.c))

$(O)/bin/papi_hl_output_writer: private OWN_LDLIBS := -lpapi -ljansson -lm
$(O)/bin/papi_hl_output_writer: $(WRITER_OBJECTS) $(REGION_READER) $(TOOLS_COMMON) \
		$(O)/lib/libpapi.so
	$(link)

.PHONY: install-writer

all: $(O)/bin/papi_hl_output_writer
install: install-writer

# Users run upstream's script directly or as an argument of python3, so the wrapper is in Python.
install-writer: $(O)/bin/papi_hl_output_writer tools/hl_output_writer/papi_hl_output_writer.py
	$(Q)install -Dm755 -t $(DESTDIR)$(BINDIR) $^
