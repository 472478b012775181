# SPDX-License-Identifier: BSD-3-Clause
# Builds and installs libsde. It needs only libc, and shares headers but no code with libpapi.

SDE_SONAME := libsde.so.1
SDE_OBJECTS := $(patsubst %.c,$(O)/obj/%.o,$(wildcard sde/*.c))
SDE_FORTRAN_MODULE := $(if $(FORTRAN_MODULE),$(FORTRAN_DIR)/papi_sde.mod)

$(O)/obj/sde/%.o: OWN_CPPFLAGS := -Isde/include -Ilib
$(O)/obj/sde/%.o: OWN_CFLAGS := -fPIC -fvisibility=hidden -pthread

# Linked with -z nodelete, because handles, event sets and fork handlers point into the library.
$(O)/lib/$(SDE_SONAME): $(SDE_OBJECTS)
	$(call say,LD,$@)
	$(Q)mkdir -p $(@D)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -shared -o $@ $^ -Wl,-soname,$(@F) \
		-Wl,-Bsymbolic-functions,-z,now,-z,nodelete -pthread -Wl,--as-needed -ldl $(LDLIBS)

$(O)/lib/libsde.so: $(O)/lib/$(SDE_SONAME)
	$(Q)ln -sf $(SDE_SONAME) $@

$(O)/lib/libsde.a: $(SDE_OBJECTS)
	$(call say,AR,$@)
	$(Q)mkdir -p $(@D)
	$(Q)rm -f $@
	$(Q)$(AR) rcs $@ $^

$(FORTRAN_DIR)/papi_sde.mod: sde/papi_sde.f90
	$(call say,FC,$@)
	$(Q)mkdir -p $(@D)
	$(Q)cd $(@D) && $(FC) $(FFLAGS) -c $(abspath $<) && rm papi_sde.o && touch -c $(@F)

SDE_USERS := $(O)/bin/papi_native_avail $(O)/examples/sde
$(SDE_USERS): $(O)/lib/libsde.so
$(SDE_USERS): private OWN_LDLIBS += -lpapi -lsde -ldl
$(O)/obj/tools/classic/papi_native_avail.o $(O)/obj/docs/examples/sde.o: OWN_CPPFLAGS += -Isde/include

.PHONY: install-sde install-sde-static install-sde-headers

shared: $(O)/lib/libsde.so
static: $(O)/lib/libsde.a
fortran: $(SDE_FORTRAN_MODULE)
install-shared: install-sde
install-static: install-sde-static

install-sde-headers: $(SDE_FORTRAN_MODULE)
	$(Q)install -Dm644 -t $(DESTDIR)$(INCLUDEDIR) sde/include/* sde/papi_sde.f90 \
		$(SDE_FORTRAN_MODULE)
	$(call install_template,644,sde/sde.pc.in,$(LIBDIR)/pkgconfig/sde.pc)

install-sde: $(O)/lib/libsde.so install-sde-headers
	$(Q)install -Dm755 -t $(DESTDIR)$(LIBDIR) $(O)/lib/$(SDE_SONAME)
	$(Q)ln -sf $(SDE_SONAME) $(DESTDIR)$(LIBDIR)/libsde.so

install-sde-static: $(O)/lib/libsde.a install-sde-headers
	$(Q)install -Dm644 -t $(DESTDIR)$(LIBDIR) $<
