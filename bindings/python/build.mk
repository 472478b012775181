# SPDX-License-Identifier: BSD-3-Clause
# The Python package. Installing it only copies files, and so needs no Python.

# From here, the package finds the library in LIBDIR by itself.
PYTHONDIR ?= $(LIBDIR)/papi/python

.PHONY: install-python

install: install-python

install-python: install-shared
	$(Q)install -Dm644 -t $(DESTDIR)$(PYTHONDIR)/kpapi bindings/python/kpapi/*.py \
		bindings/python/kpapi/py.typed
