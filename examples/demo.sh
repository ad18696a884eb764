#!/bin/sh
# One witness and one proof of robustness on the example network. Files go to the given folder.
set -u
examples=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1" && cd "$1" || exit 1

echo "== An adversarial image: bnn2cnf | picosat | cnf2witness"
bnn2cnf "$examples/fashion.onnx" "$examples/witness.toml" --map witness.json |
  picosat | cnf2witness witness.json -o adversarial.png --figure figure.png
[ $? -eq 10 ] || exit 1
echo "See $PWD/figure.png"

echo
echo "== A robust image: the solver's claim"
bnn2cnf "$examples/fashion.onnx" "$examples/robust.toml" --map robust.json |
  picosat | cnf2witness robust.json
[ $? -eq 20 ] || exit 1

echo
echo "== The same claim as a proof that anyone can check"
bnnsolve "$examples/fashion.onnx" "$examples/robust.toml" --archive robust.tar.zst >/dev/null
[ $? -eq 20 ] && bnnproof check robust.tar.zst
