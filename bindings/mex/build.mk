# SPDX-License-Identifier: BSD-3-Clause
# The MEX function for Octave. It is not part of "all", which must not need Octave.

MKOCTFILE ?= mkoctfile
MEX_BUILD ?= $(O)/lib/papi/octave
MEXDIR ?= $(LIBDIR)/papi/octave
MEX_FILES := $(addprefix $(MEX_BUILD)/,PAPI.mex PAPI.m flops.m)

# mkoctfile passes its arguments through a second shell, so $$ORIGIN is escaped twice.
$(MEX_BUILD)/PAPI.mex: bindings/mex/papi_mex.c $(O)/lib/libpapi.so
	$(call say,MEX,$@)
	$(Q)mkdir -p $(@D)
	$(Q)CFLAGS='-std=gnu11 $(WARNINGS) $(CFLAGS)' $(MKOCTFILE) --mex -Ilib/include -o $@ $< \
		-L$(O)/lib -lpapi '-Wl,-rpath,\$$ORIGIN/../..'

$(MEX_BUILD)/%.m: bindings/mex/%.m
	$(Q)install -Dm644 $< $@

.PHONY: octave install-octave

octave: $(MEX_FILES) ## the functions PAPI and flops for Octave; see install-octave

install-octave: octave install-shared
	$(Q)install -Dm644 -t $(DESTDIR)$(MEXDIR) $(MEX_FILES)
