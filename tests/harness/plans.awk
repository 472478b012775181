# SPDX-License-Identifier: BSD-3-Clause
# Read a job's log, and print a "not ok" line for each program in it that broke its TAP plan.
# Usage: awk -v job=NAME -f plans.awk LOG
#
# The job and each subtest (see tap.sh) must print a plan, "1..N", and N test lines of their own.
# Several plans add up, because cmocka prints one for each group of tests. A program without
# test lines must have subtests.

function enter(name)
{
	names[++depth] = name
	has_plan[depth] = planned[depth] = ran[depth] = has_subtests[depth] = 0
}

function leave(    name)
{
	name = names[depth]
	if (!has_plan[depth])
		print "not ok - " name " prints a plan; it may have ended early"
	else if (planned[depth] != ran[depth])
		print "not ok - " name " runs its " planned[depth] " planned tests, not " ran[depth]
	else if (!ran[depth] && !has_subtests[depth])
		print "not ok - " name " runs a test"
	has_subtests[--depth] = 1
}

BEGIN { enter("the job " job) }
/^# Begin subtest: / { enter(substr($0, length("# Begin subtest: ") + 1)) }
/^# End subtest: / && depth > 1 { leave() }
/^1\.\.[0-9]+( |$)/ { has_plan[depth] = 1; planned[depth] += substr($1, 4) }
/^(not )?ok / { ran[depth]++ }
END { while (depth) leave() }
