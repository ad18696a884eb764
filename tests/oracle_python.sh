#!/bin/sh
# For ctest: a script in the Python of install_oracles.sh. 77 means skipped, which CI forbids.
if ! command -v oracle-python >/dev/null; then
  echo "The oracles are missing: run tests/install_oracles.sh BUILD/oracles, which needs micromamba"
  [ "${CI:-}" = true ] && exit 1
  exit 77
fi
exec oracle-python -B "$@"
