// Archives name the encoder's revision, and promise that it fixes every byte of a query's CNF.
#include <fmt/core.h>

#include "formats/stream/digest.hpp"
#include "lib/encode/encode.hpp"
#include "tests/support/fixtures.hpp"

namespace bnn::test {
namespace {

// One entry for each revision, from 1 on. Never change one: raise kEncoderRevision and add one.
const std::vector<std::string> kFormulaHashes = {
    "310bf94bd016e1eb4f1502e3973513d05d10c0f670572f4ce84aac9d39cc04cb",
    "4c03a9d6672cfc7798d4eb11cd4d8eeaadb2e4fe8dc3ab5efbc0e065ffe12c41",
};

using EncoderRevision = WithFixtures;

TEST_F(EncoderRevision, RisesWheneverTheFormulasChange) {
  scratch.write("box.vnnlib", [] {
    std::string text = "(declare-const Y_0 Real)(declare-const Y_1 Real)(declare-const Y_2 Real)\n";
    for (int input = 0; input < 16; ++input) {
      text +=
          fmt::format("(declare-const X_{0} Real)(assert (and (>= X_{0} {1}) (<= X_{0} {2})))\n",
                      input, 100 + 3 * input, 109.5 + 3 * input);
    }
    return text + "(assert (or (>= Y_0 Y_2) (and (>= Y_1 Y_0) (<= Y_2 1.5))))\n";
  }());
  const std::string formulas = expect_status(0, R"(set -e
    C='convolutional.onnx --image images.npy --index 1'
    for encoding in auto adder sequential totalizer sorter; do
      for query in "$Q --epsilon 9" "$Q --epsilon 3 --norm 0" "$C --epsilon 2 --mask 0-7"; do
        bnn2cnf $query --encoding $encoding
      done
    done
    bnn2cnf $Q --epsilon 4 --no-simplify
    bnn2cnf $Q --epsilon 20 --norm 1 --target 0 --ties violate
    bnn2cnf $C --epsilon 5 --norm 2
    bnn2cnf dense.onnx --property global-robustness --epsilon 2 --norm 0 --margin 2
    bnn2cnf dense.onnx --property universal --image images.npy --epsilon 9 --rho 0.6
    bnn2cnf dense.onnx --property equivalence --other convolutional.onnx
    bnn2cnf dense.onnx --property inversion --target 1 --exclude images.npy --exclude-distance 30
    bnn2cnf dense.onnx box.vnnlib
    bnn2cnf convolutional.onnx box.vnnlib
    E='faults/eq_a.onnx --range 126:129 --divide 255 --mean 0.485 --std 0.229 --property inversion --target 0'
    bnn2cnf $E; bnn2cnf $E --count; bnn2cnf $E --every-reading
    bnn2cnf faults/convbn.onnx --image faults/convbn.npy --epsilon 1
    bnn2cnf wide.onnx --property inversion --target 1 --range 0:1)");
  ASSERT_EQ(kFormulaHashes.size(), kEncoderRevision) << "the new hash is " << sha256(formulas);
  EXPECT_EQ(sha256(formulas), kFormulaHashes.back())
      << "the formulas have changed: raise kEncoderRevision, and add their hash to the list";
}

}  // namespace
}  // namespace bnn::test
