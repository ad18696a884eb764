#!/usr/bin/env bash
# Prints the CSV rows of bnnsolve's N shards in OUT as one table, in the order of their indices.
set -euo pipefail
if (($# != 2)); then
  echo "usage: $0 N OUT" >&2
  exit 1
fi
files=()
for ((shard = 0; shard < $1; ++shard)); do
  files+=("$2/$shard.out")
  if [[ ! -f $2/$shard.out ]]; then
    echo "$0: shard $shard has not finished; run it again" >&2
    exit 1
  fi
done
head -n 1 -- "${files[0]}"
tail -q -n +2 -- "${files[@]}" | sort -s -t , -k 1,1n
