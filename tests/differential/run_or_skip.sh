#!/bin/sh
# For ctest: run.py in the Python of tests/install_oracles.sh. 77 means skipped, which CI forbids.
if ! command -v oracle-python >/dev/null; then
  echo "ONNX Runtime is missing: run tests/install_oracles.sh BUILD/oracles, which needs micromamba"
  [ "${CI:-}" = true ] && exit 1
  exit 77
fi
exec oracle-python -B "$(dirname "$0")/run.py" "$@"
