#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# The baseline's examples on today's library and module. Run as root, with the examples in
# /opt/papi/baseline. The patterns match only what the examples print themselves, so that a new
# wording in the library does not change this file.
. tests/harness/tap.sh
enter_scratch_dir
chmod 777 .

examples=/opt/papi/baseline

# example NAME [ARGUMENTS]: as an ordinary user.
example() {
	echo "$1" >>tried
	run su alice -c "PAPI_BACKEND=device $examples/$*"
}

spins() {
	before=$(papi kernel | sed -n 's/^example\/spin .* instructions=\([0-9]*\) .*/\1/p')
	echo "$1" >/sys/module/papi_example/parameters/spin
	after=$(papi kernel | sed -n 's/^example\/spin .* instructions=\([0-9]*\) .*/\1/p')
	echo $((after - before))
}

all_were_tried() {
	(cd "$examples" && printf '%s\n' *) >all && includes tried all
}

example count
check count prints '^[4-9][0-9]{6} instructions in [4-9][0-9]{6} cycles$'
example demo
check demo prints '^PAPI_TOT_INS( +[1-9][0-9]{7,9}){2}$'
example heat
check heat prints '^mean heat: [0-9]+$'
example multiplex
check multiplex prints '^PAPI_TOT_INS +[1-9][0-9]+ +counted +[0-9]+% of the time'
example overflow
check overflow prints '^[3-9] calls in [4-9][0-9]{7} instructions'
example profile
check profile prints '^text\+0x[0-9a-f]+: [0-9]+ hits'
example sample
check sample prints '^1?[0-9] overflows, 0 lost'
example command "sh -c '$examples/count; $examples/count'"
check command prints '^1[0-9]{7} instructions \(exact\)'
papi grant --user alice cpu
# cpu_wide counts user mode on CPU 0, which could otherwise be idle throughout.
taskset 1 sh -c 'while :; do :; done' &
example cpu_wide
kill $!
check cpu_wide prints '^CPU 0: [1-9][0-9]* instructions, counted 100% of the time'
example sde
check sde prints '^27 reaches 1 in 111 steps$'
export PAPI_EVENTS=PAPI_TOT_INS
example regions
run cat papi_hl_output/rank_*.json
check regions prints '"PAPI_TOT_INS": *"[1-9][0-9]{6,}"'
check "no example is left out" all_were_tried

check "the kernel example loads" insmod /opt/papi/papi_example.ko
check "and counts a known loop exactly" test $(($(spins 1000001) - $(spins 1))) = 2000000
check "and unloads" rmmod papi_example
done_testing
