# SPDX-License-Identifier: BSD-3-Clause
# The stacks that the programs in this folder must have, on the host and in guests. The last run
# is "papi report --folded". Where the C library is stripped, its functions are [libc.so.6].
# shellcheck shell=sh

to_main='_start;([^;]+;)+main'
to_thread='(_*clone3?|thread_start|\[libc[^;]*);([^;]+;)*'

# samples_with PATTERN: the samples of the stacks that match the pattern as a whole.
samples_with() {
	grep -E "^($1) [0-9]+\$" out | awk '{ sum += $NF } END { print sum + 0 }'
}

# has_stack PATTERN FAULTS: its code and its stack may take a few more.
has_stack() {
	grep -E 'leaf|touch' out | cut -c 1-200
	succeeded && between "$2" "$(samples_with "$1")" $(($2 + 2))
}

# all_have FUNCTION PATTERN: at least 10 stacks have the function, and all of those match.
all_have() {
	grep -E "$1" out | cut -c 1-200
	[ "$(samples_with "$2")" -ge 10 ] && [ "$(samples_with ".*$1.*")" = "$(samples_with "$2")" ]
}

# After "calls 5 $all_steps".
# shellcheck disable=SC2034
all_steps='split libc realigned signal thread openmp deep 3 deep 200 bare'

check_calls() {
	check "$1: each caller has its samples" has_stack "$to_main;outer;seldom;leaf" 5
	check "$1: with inlined functions" has_stack "$to_main;outer;often;helper_\\[i\\];leaf" 15
	check "$1: through libc" has_stack "$to_main;([^;]+;)+compare;leaf" 5
	check "$1: through a realigned frame" has_stack "$to_main;realigned;leaf" 5
	check "$1: in a thread" has_stack "${to_thread}in_thread;leaf" 5
	check "$1: in OpenMP's first thread" \
		has_stack "$to_main;in_parallel;GOMP_parallel;in_parallel._omp_fn.0;leaf" 5
	check "$1: and in its second" has_stack "${to_thread}in_parallel._omp_fn.0;leaf" 5
	check "$1: in a recursion" has_stack "$to_main;descend;descend;descend;leaf" 5
	check "$1: one that is deeper than the copy is marked" has_stack '\[cut\];(descend;){20,}leaf' 5
	check "$1: and so is one through code without a table" has_stack '\[cut\];bare;leaf' 5
}

# After "calls-fp 5 $all_steps", with --frame-pointers.
check_frame_pointers() {
	check "$1: frame pointers lead to main" has_stack 'main;outer;often;helper_\[i\];leaf' 15
	check "$1: also beyond the copy" has_stack 'main;descend;descend;descend;leaf' 5
	check "$1: up to the kernel's limit" has_stack '\[cut\];(descend;){120,}leaf' 5
	check "$1: and never past a function that has none" has_stack '\[cut\];bare;leaf' 5
}

check_cxx() {
	check "$1: C++ has its templates, lambdas and virtual calls" has_stack \
		"$to_main;([^;]+;)*void solver::run<double>[^;]*;([^;]+;)*solver::Relax::step\\(long\\) const;solver::Grid::fill\\(long\\)_\\[i\\];leaf\\(long\\)" 5
}

check_fortran() {
	check "$1: Fortran has its modules and contained procedures" \
		has_stack "$to_main;(MAIN__[^;]*;)?__grid_MOD_solve;relax[^;]*;__grid_MOD_fill;leaf" 5
	check "$1: and its OpenMP regions" has_stack "$to_thread"'[^;]*_omp_fn.0;__grid_MOD_fill;leaf' 5
}

check_mpi() {
	check "$1: a callback of MPI has its callers" \
		all_have 'combine;leaf' "$to_main;exchange;P?MPI_Reduce_local;([^;]+;)*combine;leaf"
}
