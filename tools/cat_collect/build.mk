# SPDX-License-Identifier: BSD-3-Clause
# The cat_collect program, a command line around the library in tools/cat.

CAT_MAIN := $(O)/obj/tools/cat_collect/main.o

# If the compiler has no OpenMP, the data-cache benchmarks run in one thread.
OPENMP = $(shell echo 'int main(void) { return 0; }' | \
	$(CC) -fopenmp $(LDFLAGS) -x c -o /dev/null - 2>/dev/null && echo -fopenmp)

$(CAT_MAIN): private OWN_CFLAGS = $(or $(OPENMP),-Wno-unknown-pragmas)

$(O)/bin/cat_collect: private OWN_LDLIBS = $(OPENMP) -lpapi -ljansson -lm -pthread
$(O)/bin/cat_collect: $(CAT_MAIN) $(O)/obj/tools/cat.a $(TOOLS_COMMON) $(O)/lib/libpapi.so
	$(link)

.PHONY: install-cat

all: $(O)/bin/cat_collect
install: install-cat

install-cat: $(O)/bin/cat_collect
	$(Q)install -Dm755 -t $(DESTDIR)$(BINDIR) $<
