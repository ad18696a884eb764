#!/usr/bin/env bash
# Runs COMMAND --shard I/N for every I with GNU parallel. Shard I's standard output becomes
# OUT/I.out once the shard has succeeded. Options for GNU parallel go in $PARALLEL, such as
# "--jobs 8", or "--sshloginfile nodes --workdir ." for machines that share this folder.
set -euo pipefail
if (($# < 3)); then
  echo "usage: $0 N OUT COMMAND..." >&2
  exit 1
fi
shards=$1
out=$2
shift 2

# The words go through a variable: in its command line, GNU parallel would replace a solver's {}.
BNN_SHARD=$(printf '%q ' "$(dirname "$0")/shard.sh" "$out" "$@")
export BNN_SHARD PARALLEL_SHELL=bash
seq 0 $((shards - 1)) | parallel --env BNN_SHARD "eval \"SHARD={} SHARDS=$shards \$BNN_SHARD\""
