#!/bin/bash
# VNN-COMP: run_instance.sh v1 CATEGORY ONNX VNNLIB RESULT_FILE TIMEOUT
# Runs $BNNSOLVE, by default the program that install_tool.sh built.
set -u
if [ "$#" -ne 6 ] || [ "$1" != v1 ]; then
  echo "usage: $0 v1 CATEGORY ONNX VNNLIB RESULT_FILE TIMEOUT" >&2
  exit 1
fi
"${BNNSOLVE:-$(dirname "$0")/../build/bin/bnnsolve}" --vnnlib "$4" --result "$5" \
  --time-limit "$6" -- "$3"
case $? in
  0 | 10 | 20) ;;
  *) echo error >"$5" ;;
esac
