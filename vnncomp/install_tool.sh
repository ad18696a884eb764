#!/bin/bash
# VNN-COMP: install_tool.sh v1
# Installs the missing Debian packages and builds the programs.
set -eu
if [ "$#" -ne 1 ] || [ "$1" != v1 ]; then
  echo "usage: $0 v1" >&2
  exit 1
fi
make -C "$(dirname "$0")/.." -f Makefile.dist build
