#!/usr/bin/env bash
# One shard: shard.sh OUT COMMAND... runs COMMAND --shard I/N, and on success names its standard
# output OUT/I.out. I and N are $SHARD and $SHARDS. In a Slurm job array they default to the task's
# number and the array's size, so this file is the batch script too:
#
#   sbatch --wait --array=0-63 shard.sh OUT COMMAND...
#   SHARDS=64 sbatch --wait --array=17 shard.sh OUT COMMAND...    # one shard again
#
#SBATCH --job-name=bnn2cnf
#SBATCH --cpus-per-task=1
set -euo pipefail
shard=${SHARD:-${SLURM_ARRAY_TASK_ID:?set SHARD, or run this as a Slurm job array}}
shards=${SHARDS:-${SLURM_ARRAY_TASK_COUNT:?set SHARDS}}
out=$1
shift

# bnnsolve ends in good order on these signals, but its output is then not complete.
trap 'exit 1' INT TERM
mkdir -p -- "$out"
"$@" --shard "$shard/$shards" >"$out/$shard.part"
mv -- "$out/$shard.part" "$out/$shard.out"
