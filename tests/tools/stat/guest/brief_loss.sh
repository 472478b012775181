#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# With the module, papi stat notices a privileged child however briefly that runs. Run as root.
PATH=$PATH:/opt/papi/guest-tests
. tests/harness/tap.sh
. tests/tools/stat/helpers.inc
enter_scratch_dir

chmod 777 .
cp "$(command -v awkward_work)" plain && cp plain setuid && chmod 4755 setuid

count_child()
{
	run su alice -c "PATH=$PATH; papi stat -e PAPI_TOT_INS sh -c './$1 spin 0; true'"
}

count_child setuid
check "a brief setuid child fails the command" test "$status" = 1
check "and makes the count partial" grep -q '^PAPI_TOT_INS .*(partial)' err
count_child plain
check "an ordinary child does not" test "$status $(grep -c partial err)" = '0 0'
done_testing
