# SPDX-License-Identifier: BSD-3-Clause
# The include files need no Fortran compiler. The module is compiled if FC is there.

ifeq ($(origin FC),default)
FC := gfortran
endif

FORTRAN_DIR := $(O)/include
FORTRAN_INCLUDES := $(addprefix $(FORTRAN_DIR)/,fpapi.h f77papi.h f90papi.h)
FORTRAN_MODULE := $(if $(shell command -v $(firstword $(FC)) 2>&-),$(FORTRAN_DIR)/papi.mod)

$(FORTRAN_INCLUDES): lib/api/abi/fortran/make-include $(LIB_HEADERS:%=lib/include/%)
	$(call say,GEN,$@)
	$(Q)mkdir -p $(@D)
	$(Q)$< $(if $(filter fpapi.h,$(@F)),macros,parameters) $(CC) $(ALL_CPPFLAGS) >$@

# Compilers agree on no option for a module's place, and leave an unchanged one untouched.
$(FORTRAN_DIR)/papi.mod: lib/api/abi/fortran/papi.f90 $(FORTRAN_DIR)/f90papi.h
	$(call say,FC,$@)
	$(Q)cd $(@D) && $(FC) $(FFLAGS) -I. -c $(abspath $<) && rm papi.o && touch -c papi.mod

.PHONY: fortran install-fortran

all: fortran
fortran: $(FORTRAN_INCLUDES) $(FORTRAN_MODULE) ## the Fortran include files, and with FC the module

install-headers: install-fortran

install-fortran: fortran
	$(Q)install -Dm644 -t $(DESTDIR)$(INCLUDEDIR) $(FORTRAN_INCLUDES) $(FORTRAN_MODULE) \
		lib/api/abi/fortran/papi.f90
