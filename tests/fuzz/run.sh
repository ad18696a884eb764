#!/bin/bash
# Builds the fuzz targets with clang and runs them at the same time. Inputs that fail, and the
# logs, are left in BUILD/fuzz.
# Usage: tests/fuzz/run.sh BUILD SECONDS [TARGET...], where a target is onnx, vnnlib, ...
set -eu
here=$(cd "$(dirname "$0")" && pwd)
build=$1 seconds=$2
shift 2
[ $# -gt 0 ] || set -- $(cd "$here" && printf '%s\n' *_fuzz.cpp | sed 's/_fuzz.cpp$//')

cmake -S "$here/../.." -B "$build" -G Ninja -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++ \
  -DBNN_FUZZ=ON -DBUILD_TESTING=OFF
cmake --build "$build" --target fuzzers

cd "$build"
mkdir -p fuzz/onnx fuzz/npy fuzz/map
bin/onnx_seeds fuzz/onnx
install -m 644 "$here"/../fixtures/*.npy fuzz/npy
install -m 644 "$here"/../fixtures/map-*.json fuzz/map
jobs=()
for target; do
  mkdir -p "fuzz/$target"
  [ ! -d "$here/seeds/$target" ] || install -m 644 "$here/seeds/$target"/* "fuzz/$target"
  nice -n 10 "bin/${target}_fuzz" "fuzz/$target" -max_total_time="$seconds" -timeout=60 \
    -rss_limit_mb=4096 -artifact_prefix="fuzz/$target-" -print_final_stats=1 \
    -print_funcs=0 -entropic=0 >"fuzz/$target.log" 2>&1 &
  jobs+=($!)
done

status=0
for target; do
  result="no finding"
  wait "${jobs[0]}" || { result="FAILED, see $build/fuzz/$target.log"; status=1; }
  jobs=("${jobs[@]:1}")
  echo "$target: $(awk '/number_of_executed_units/ {print $2}' "fuzz/$target.log") runs, $result"
done
exit $status
