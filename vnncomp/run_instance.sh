#!/bin/bash
# VNN-COMP: run_instance.sh v1 CATEGORY ONNX VNNLIB RESULT_FILE TIMEOUT
# ONNX is a path, or a list such as [('f', 'a.onnx'), ('g', 'b.onnx')].
# Runs $BNNSOLVE, by default the program that install_tool.sh built.
set -u
if [ "$#" -ne 6 ] || [ "$1" != v1 ]; then
  echo "usage: $0 v1 CATEGORY ONNX VNNLIB RESULT_FILE TIMEOUT" >&2
  exit 1
fi
networks=$3 query=$4 result=$5

give_up() {
  echo error >"$result"
  exit 0
}

refuse() {
  echo "$0: $1" >&2
  give_up
}

declared_networks() {
  gzip -cdf -- "$query" | sed 's/;.*//' | tr -s '[:space:]()' '\n' |
    sed -n '/^declare-network$/{n;p}'
}

model=$networks other=()
if [[ $networks == \[*\] && ! -e $networks ]]; then
  declare -A paths
  text="('[^']+'|\"[^\"]+\")"
  pair="[[(] *$text *, *$text *[])](.*)"
  while [[ $networks =~ $pair ]]; do
    path=${BASH_REMATCH[2]:1:-1}
    # A benchmark's own list starts its paths at the folder that holds onnx/ and vnnlib/.
    [[ $path == /* || -e $path ]] || path=$(dirname -- "$query")/../$path
    paths[${BASH_REMATCH[1]:1:-1}]=$path
    networks=${BASH_REMATCH[3]}
  done
  # bnnsolve takes the models in the order of their declarations.
  mapfile -t names < <(declared_networks)
  for name in "${!paths[@]}"; do
    case $name in
      "${names[0]-}") ;;
      "${names[1]-}") other=(--other "${paths[$name]}") ;;
      *) refuse "'$name' is not among the first two networks that $query declares" ;;
    esac
  done
  model=${paths[${names[0]-none}]-}
  [ -n "$model" ] || refuse "the list has no model for the first network of $query"
fi

"${BNNSOLVE:-$(dirname "$0")/../build/bin/bnnsolve}" --vnnlib "$query" --result "$result" \
  --time-limit "$6" "${other[@]}" -- "$model"
case $? in
  0 | 10 | 20) ;;
  *) give_up ;;
esac
