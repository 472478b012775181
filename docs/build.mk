# SPDX-License-Identifier: BSD-3-Clause

EXAMPLES := $(patsubst docs/examples/%.c,$(O)/examples/%,$(wildcard docs/examples/*.c))

$(O)/examples/%: private OWN_LDLIBS := -lpapi -pthread
$(O)/examples/%: $(O)/obj/docs/examples/%.o $(O)/lib/libpapi.so
	$(link)

.PHONY: examples demo install-man

examples: $(EXAMPLES) ## the programs of docs/examples, as build/examples

demo: ## build, and count a matrix product with the events that this machine has; needs no root
	$(Q)scripts/check-dependencies $(CC) $(CPPFLAGS) $(LDFLAGS)
	$(Q)$(MAKE) -s -j $(shell nproc) all examples
	$(Q)$(O)/examples/demo
	@echo
	@echo "To see the module and hardware counters at work, in an emulated machine (needs Debian 12):"
	@echo "    make vm RUN=$(O)/examples/demo"

install: install-man

# One man page covers several calls. Each name on its NAME line becomes a link to the page.
install-man:
	$(Q)for page in $(wildcard docs/man/man*/*); do \
		to=$(DESTDIR)$(DATADIR)/$${page#docs/}; \
		install -Dm644 $$page $$to || exit; \
		for name in $$(sed -n '/^\.SH NAME/,/\\-/p' $$page | sed -e 1d -e 's/\\-.*//' | tr , ' '); do \
			link=$${to%/*}/$$name.$${page##*.}; \
			[ $$link = $$to ] || ln -sf $${page##*/} $$link; \
		done; \
	done
