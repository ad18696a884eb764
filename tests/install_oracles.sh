#!/bin/sh
# Usage: install_oracles.sh DIR
# Installs the outside programs that the tests compare with, from conda-forge, once.
# DIR/bin gets scip, highs and oracle-python alone, so on PATH it shadows nothing else.
set -eu

packages="python=3.11 onnxruntime onnx numpy pillow scip highs"
mkdir -p "${1:?usage: install_oracles.sh DIR}"
folder=$(cd "$1" && pwd)
[ "$(cat "$folder/installed" 2>/dev/null)" != "$packages" ] || exit 0

if ! command -v micromamba >/dev/null; then
  if [ "${CI:-}" = true ]; then
    echo "install_oracles.sh: micromamba is missing, and CI must not skip the oracles" >&2
    exit 1
  fi
  echo "Without micromamba, the tests that need ONNX Runtime, SCIP or HiGHS are skipped."
  exit 0
fi

rm -rf "$folder/installed" "$folder/conda"
micromamba create -y -q -p "$folder/conda" --override-channels -c conda-forge $packages
mkdir -p "$folder/bin"
ln -sf ../conda/bin/scip ../conda/bin/highs "$folder/bin"
ln -sf ../conda/bin/python3 "$folder/bin/oracle-python"
"$folder/bin/oracle-python" -c 'import numpy, onnx, onnxruntime, PIL'
"$folder/bin/scip" --version >/dev/null
"$folder/bin/highs" --version >/dev/null
echo "$packages" >"$folder/installed"
