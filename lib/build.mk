# SPDX-License-Identifier: BSD-3-Clause
# The build rules of libpapi.

SONAME := libpapi.so.7.2
# For existing binaries, as the end of a soname and the PAPI_ABI that goes with it.
OLDER_ABIS := 7.1=701 7.0=700 6.0=600 5=507
LIB_LDLIBS := -lpfm -Wl,--as-needed -ldl -lrt -pthread

include lib/components/gpu/build.mk

LIB_SOURCES := $(filter-out $(GPU_UNBUILT),$(sort $(shell find lib -name '*.c')))
ABI_SOURCES := $(filter lib/api/abi/%,$(LIB_SOURCES))
ABI_OBJECTS := $(ABI_SOURCES:%.c=$(O)/obj/%.o)
LIB_OBJECTS := $(LIB_SOURCES:%.c=$(O)/obj/%.o) $(O)/obj/lib/preset_tables.o \
	$(O)/obj/lib/metric_tables.o
CORE_OBJECTS := $(filter-out $(ABI_OBJECTS),$(LIB_OBJECTS))
SHARED_LIBRARIES := $(O)/lib/$(SONAME)
LIB_HEADERS := $(patsubst lib/include/%,%,$(shell find lib/include -name '*.h'))
LIB_CPPFLAGS := -Ilib -DSITE_PRESET_DIR='"$(SYSCONFDIR)/papi/presets"' \
	-DSITE_METRIC_DIR='"$(SYSCONFDIR)/papi/metrics"'

$(O)/obj/lib/%.o: OWN_CPPFLAGS := $(LIB_CPPFLAGS)
$(O)/obj/lib/%.o: OWN_CFLAGS := -fPIC -fvisibility=hidden -fno-semantic-interposition -pthread

embed_presets = $< events/preset.h preset_table papi_$1_tables lib/events/presets/$2

$(O)/obj/lib/preset_tables.c: scripts/embed-files $(shell find lib/events/presets)
	$(call say,GEN,$@)
	$(Q)mkdir -p $(@D)
	$(Q)$(call embed_presets,model,model/*.csv) >$@
	$(Q)$(call embed_presets,arch,arch/*.csv) >>$@
	$(Q)$(call embed_presets,generic,generic.csv) >>$@

$(O)/obj/lib/metric_tables.c: scripts/compile-metrics lib/metrics/built_in \
		$(sort $(wildcard lib/metrics/built_in/*.json))
	$(call say,GEN,$@)
	$(Q)mkdir -p $(@D)
	$(Q)$< $(filter %.json,$^) >$@

$(O)/obj/lib/preset_tables.o $(O)/obj/lib/metric_tables.o: %.o: %.c
	$(compile)

$(O)/lib/$(SONAME): $(ABI_OBJECTS)

# Only lib/api/abi is compiled again for an older release.
define older_library
SHARED_LIBRARIES += $(O)/lib/libpapi.so.$(word 1,$1)
$(O)/lib/libpapi.so.$(word 1,$1): $(ABI_SOURCES:lib/api/abi/%.c=$(O)/obj/lib/api/abi-$(word 2,$1)/%.o)
$(O)/obj/lib/api/abi-$(word 2,$1)/%.o: OWN_CPPFLAGS := $(LIB_CPPFLAGS) -DPAPI_ABI=$(word 2,$1)
$(O)/obj/lib/api/abi-$(word 2,$1)/%.o: lib/api/abi/%.c
	$$(compile)
endef
$(foreach abi,$(OLDER_ABIS),$(eval $(call older_library,$(subst =, ,$(abi)))))

# Bound at load, so that no measurement pays for a lookup; never unloaded,
# because threads' destructors and signal handlers point into it.
$(SHARED_LIBRARIES): $(CORE_OBJECTS) lib/libpapi.map
	$(call say,LD,$@)
	$(Q)mkdir -p $(@D)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -shared -o $@ $(filter %.o,$^) -Wl,-soname,$(@F) \
		-Wl,--version-script=lib/libpapi.map -Wl,-Bsymbolic-functions,-z,now,-z,nodelete \
		$(LIB_LDLIBS) $(LDLIBS)

$(O)/lib/libpapi.so: $(O)/lib/$(SONAME)
	$(Q)ln -sf $(SONAME) $@

$(O)/lib/libpapi.a: $(LIB_OBJECTS)
	$(call say,AR,$@)
	$(Q)mkdir -p $(@D)
	$(Q)rm -f $@
	$(Q)$(AR) rcs $@ $^

.PHONY: shared static install-shared install-static install-headers

all: shared static
shared: $(O)/lib/libpapi.so $(SHARED_LIBRARIES) ## only the shared libraries; see install-shared
static: $(O)/lib/libpapi.a ## only the static libraries; see install-static

install: install-shared install-static

install-headers:
	$(Q)for header in $(LIB_HEADERS); do \
		install -Dm644 lib/include/$$header $(DESTDIR)$(INCLUDEDIR)/$$header || exit; done
	$(Q)install -Dm644 -t $(DESTDIR)$(INCLUDEDIR)/linux uapi/linux/*.h
	$(call install_template,644,lib/papi.pc.in,$(LIBDIR)/pkgconfig/papi.pc)

install-shared: shared install-headers
	$(Q)install -m755 -t $(DESTDIR)$(LIBDIR) $(SHARED_LIBRARIES)
	$(Q)ln -sf $(SONAME) $(DESTDIR)$(LIBDIR)/libpapi.so

install-static: static install-headers
	$(Q)install -m644 -t $(DESTDIR)$(LIBDIR) $(O)/lib/libpapi.a

include lib/api/abi/fortran/build.mk $(wildcard bindings/*/build.mk)
