# SPDX-License-Identifier: BSD-3-Clause
# The library of the counter analysis toolkit (docs/cat.md): the benchmarks, the code that counts
# events over them, and the format of the result files. cat_collect and papi analyze both link it.

CAT_ARCHIVE := $(O)/obj/tools/cat.a

$(CAT_ARCHIVE): $(patsubst %.c,$(O)/obj/%.o,$(wildcard tools/cat/*.c))
	$(Q)rm -f $@
	$(Q)$(AR) rcs $@ $^
