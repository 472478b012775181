# SPDX-License-Identifier: BSD-3-Clause
# An MPI and OpenMP job with a known imbalance, under the Slurm that slurm.sh has started: once to
# its end, and once into its time limit.
# shellcheck shell=bash

# batch NAME OPTIONS COMMAND: run a job of two ranks in the new directory NAME, and wait for it.
batch()
{
	as alice "mkdir $1 && cd $1 && export SLURM_CONF=$SLURM_CONF UCX_TLS=self,sm \
		OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive PAPI_EVENTS=PAPI_TOT_INS &&
		sbatch --wait -n 2 -o log $2 --wrap='$3'"
	sed 's/^/# /' "$1/log"
}

# reports DIRECTORY FILTER: the filter is true of the merged report.
reports()
{
	run papi report --json "$1"
	succeeded && cp out merged.json || return
	run jq -e "$2" merged.json
	succeeded
}

work='.regions[] | select(.name == "work")'

as alice 'mpicc -O2 -fopenmp /srv/source/docs/examples/mpi/uneven.c -lpapi -o uneven'
check "the MPI example builds" succeeded

batch whole '' 'srun --mpi=pmi2 ../uneven 1; srun --mpi=pmi2 papi stat -e PAPI_TOT_INS ../uneven 2'
check "each step of the job is a run of its own" \
	reports whole/papi_hl_output-* ".complete and .ranks == 2 and ($work | .calls == 4)"
check "the workers' regions are inside the first thread's" \
	reports whole/papi_hl_output ".complete and .job and ($work | .depth == 1 and .calls == 8)"
check "rank 1 does twice the work of rank 0" reports whole/papi_hl_output \
	"$work | .counts.PAPI_TOT_INS.spread | .max_rank == 1 and (.max / .min - 2 | fabs) < 0.02"
run jq -e '[.threads[] | [.regions[] | select(.name == "work").PAPI_TOT_INS | tonumber] | add] |
	(.[1] / .[0] - 3 | fabs) < 0.03' whole/papi_hl_output/rank_000001.json
check "its second thread does three times the work of its first" succeeded
check "papi stat has both ranks" reports whole/papi_stat_output '.complete and .ranks == 2'

batch limited --time=1 'srun --mpi=pmi2 papi stat -e PAPI_TOT_INS ../uneven 1000000'
check "Slurm ends a job at its time limit" grep -q 'DUE TO TIME LIMIT' limited/log
check "its regions are kept, and marked as cut short" reports limited/papi_hl_output \
	".ranks == 2 and (.complete | not) and (.cut_short | length) > 0 and ($work | .calls > 8)"
run jq -r .kpapi.cut_short limited/papi_hl_output/*.json
check "up to the signal, in both ranks" test "$(grep -c SIGTERM out)" = 2
check "so are the counts of papi stat" reports limited/papi_stat_output \
	'.ranks == 2 and (.complete | not)'
