# SPDX-License-Identifier: BSD-3-Clause
# The HTTP server of papi monitor. Only it needs libmicrohttpd, so it is no part of "all".

MONITOR_HTTP := $(O)/libexec/papi-monitor-http

$(MONITOR_HTTP): private OWN_LDLIBS := -lmicrohttpd -pthread
$(MONITOR_HTTP): $(O)/obj/tools/monitor_http/main.o
	$(link)

.PHONY: monitor install-monitor-http

monitor: $(MONITOR_HTTP) $(O)/bin/papi ## papi with the HTTP server of "papi monitor"; needs libmicrohttpd

# papi finds the server relative to its own folder.
install-monitor-http: $(MONITOR_HTTP)
	$(Q)install -Dm755 -t $(DESTDIR)$(dir $(BINDIR:/=))libexec $<
