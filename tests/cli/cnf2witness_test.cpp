#include <fmt/core.h>

#include "formats/image/array.hpp"
#include "tests/support/fixtures.hpp"

namespace bnn::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Cnf2Witness : public WithFixtures {
 protected:
  void solve(const std::string& query) const {
    expect_status(0, "bnn2cnf " + query + " -o q.cnf --map q.json; cadical -q q.cnf >q.out; true");
  }
  std::vector<double> values_in(const std::string& name, std::int64_t count) const {
    return read_array(DataFile(scratch / name), {.shape = {1, 1, 4, 4}}).elements(0, count);
  }
};

TEST_F(Cnf2Witness, OpensAMapOfVersion1) {
  EXPECT_THAT(
      expect_status(10, "cnf2witness map-v1.json map-v1.out"),
      AllOf(HasSubstr("verdict:  sat"), HasSubstr("classes:  2 -> "), HasSubstr("L-infinity 7")));
}

TEST_F(Cnf2Witness, WritesOneWitnessAsPngAndNpy) {
  expect_status(10, "cnf2witness map-v1.json map-v1.out -o w.png --figure f.png");
  expect_status(10, "cnf2witness map-v1.json -o w.npy --json <map-v1.out");
  EXPECT_EQ(values_in("w.png", 16), values_in("w.npy", 16));
  expect_status(10, "bnnsolve dense.onnx --image w.png --label 2 --epsilon 0");
  EXPECT_GT(scratch.read("f.png").size(), 1000);
}

TEST_F(Cnf2Witness, WaitsForTheSolverBeforeItOpensTheMap) {
  solve("$Q --epsilon 1");
  expect_status(10,
                "(sleep 0.1; bnn2cnf $Q --epsilon 7 --map q.json) | cadical | cnf2witness q.json");
}

TEST_F(Cnf2Witness, FindsTheModelRelativeToTheMap) {
  expect_status(0, "mkdir -p a/maps a/nets; mv dense.onnx a/nets; ln -s a/maps link");
  expect_status(10,
                "bnn2cnf a/nets/dense.onnx --image images.npy --index 0 --epsilon 7 --map "
                "link/q.json | cadical >q.out");
  expect_status(10, "mv a b; rm images.npy; cnf2witness b/maps/q.json q.out");
  expect_refusal("mv b/nets/dense.onnx x.onnx; cnf2witness b/maps/q.json q.out", "--model");
  expect_status(10, "cnf2witness b/maps/q.json q.out --model x.onnx");
  expect_refusal("cnf2witness b/maps/q.json q.out --model convolutional.onnx", "has changed");
}

TEST_F(Cnf2Witness, UnsatIsAClaimUntilItsProofIsChecked) {
  solve("$Q --epsilon 6");
  EXPECT_THAT(expect_status(20, "cnf2witness q.json q.out --json -o w.png"),
              HasSubstr("\"checked\":false"));
  EXPECT_FALSE(scratch.has("w.png"));
  EXPECT_THAT(expect_status(20, "cadical q.cnf p.drat | cnf2witness q.json --proof p.drat --json"),
              HasSubstr("\"checked\":true"));
  solve("$Q --epsilon 7");
  expect_refusal("echo s UNSATISFIABLE | cnf2witness q.json --proof p.drat", "p.drat: ");
  solve("$Q --epsilon 7 --mask 0,1");
  EXPECT_THAT(expect_status(20, "cnf2witness q.json q.out"),
              HasSubstr("only the 2 inputs of the mask"));
}

TEST_F(Cnf2Witness, TellsOptimalFromBestSoFar) {
  expect_status(0,
                "bnn2cnf $Q --norm 1 --minimize --format wcnf-old -o q.wcnf --map q.json; clasp "
                "q.wcnf >q.out; true");
  EXPECT_THAT(expect_status(30, "cnf2witness q.json q.out"), HasSubstr("16 (optimal)"));
  EXPECT_THAT(expect_status(10, "sed 's/OPTIMUM FOUND/SATISFIABLE/' q.out | cnf2witness q.json"),
              HasSubstr("16 (best so far)"));
  EXPECT_THAT(expect_status(10, "sed 's/^o 16/o 15/' q.out | cnf2witness q.json"),
              HasSubstr("its model costs 16"));
  EXPECT_THAT(expect_status(30,
                            "bnn2cnf $Q --norm 1 --epsilon 15 | cadical -q - p.drat >log\n"
                            "cnf2witness q.json q.out --proof p.drat --json"),
              AllOf(HasSubstr("\"checked\":true"), HasSubstr("\"cost\":16")));
}

TEST_F(Cnf2Witness, ReportsACountWithItsRegion) {
  solve("$Q --norm 0 --epsilon 3 --count --count-over patterns");
  // 1 + 16 + 120 + 560 patterns are within three flips.
  EXPECT_THAT(expect_status(10, "echo c s exact arb int 41 | cnf2witness q.json --json"),
              AllOf(HasSubstr("\"count\":\"41\""), HasSubstr("\"region_size\":\"697\""),
                    HasSubstr("\"fraction\":0.0588235"), HasSubstr("\"checked\":false")));
  EXPECT_THAT(expect_status(10, "echo s mc 690 | cnf2witness q.json"), HasSubstr("about 690"));
  expect_refusal("echo c s exact arb int 698 | cnf2witness q.json", "exceeds");
  expect_refusal("echo s mc 4 | cnf2witness map-v1.json", "--count");
}

TEST_F(Cnf2Witness, DrawsAndWordsEveryProperty) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"$Q --epsilon 90 --norm 2 --target 1",
       "Some input within squared L2 distance 8100 of the image gets class 1."},
      {"dense.onnx --property global-robustness --epsilon 1",
       "Some step between two inputs within L-infinity distance 1 leads to another class."},
      {"dense.onnx --property universal --image images.npy --epsilon 12 --rho 0.6",
       "Some single perturbation within L-infinity distance 12 gives at least 2 of the 3 images a "
       "class other than their label."},
      {"dense.onnx --property equivalence --other convolutional.onnx",
       "Some input gets different classes from the two models."},
      {"dense.onnx --property inversion --target 0 --ties violate",
       "Some input gets class 0, ties included."}};
  for (const auto& [query, claim] : cases) {
    solve(query);
    EXPECT_THAT(expect_status(10, "rm -f f.png; cnf2witness q.json q.out -o w.npy --figure f.png"),
                HasSubstr(claim));
    EXPECT_TRUE(scratch.has("f.png"));
  }
}

TEST_F(Cnf2Witness, RefusesFilesThatCannotHoldTheWitness) {
  expect_refusal("cnf2witness map-v1.json map-v1.out -o w.jpg --figure f.png",
                 ".png, .npy or .csv");
  expect_refusal("cnf2witness map-v1.json map-v1.out -o f.png --figure f.png", "two outputs");
  expect_refusal("cp map-v1.out o.npy; cnf2witness map-v1.json o.npy -o o.npy", "overwrite");
  solve("dense.onnx --property universal --image images.npy --epsilon 12 --rho 0.6");
  expect_refusal("cnf2witness q.json q.out -o w.png --figure f.png", "name a .npy file");
  solve("dense.onnx --property inversion --target 0 --range=-300:-1 --mean=-256");
  expect_refusal("cnf2witness q.json q.out -o w.png --figure f.png", "outside 0..255");
  EXPECT_FALSE(scratch.has("w.png") || scratch.has("f.png"));
}

TEST_F(Cnf2Witness, ReportsNoModelThatDoesNotReplay) {
  expect_refusal("printf 's SATISFIABLE\\nv 0\\n' | cnf2witness map-v1.json -o w.png",
                 "no witness");
  expect_refusal("head -n 2 map-v1.out | cnf2witness map-v1.json -o w.png", "cut off");
  expect_refusal("echo s SATISFIABLE | cnf2witness map-v1.json", "gives no model");
  expect_refusal("cnf2witness map-v1.json", "empty");
  expect_refusal("(cat map-v1.out; echo s UNSATISFIABLE) | cnf2witness map-v1.json", "both");
  expect_status(0, "echo s UNKNOWN | cnf2witness map-v1.json -o w.png");
  EXPECT_FALSE(scratch.has("w.png"));
}

TEST_F(Cnf2Witness, ARefutedGridProvesNothing) {
  std::string spec;
  for (int input = 0; input < 16; ++input) {
    spec += fmt::format(
        "(declare-const X_{0} Real)(assert (>= X_{0} 9.5))(assert (<= X_{0} 9.75))\n", input);
  }
  scratch.write("s.vnnlib", spec +
                                "(declare-const Y_0 Real)(declare-const Y_1 Real)(declare-const "
                                "Y_2 Real)(assert (>= Y_0 5.5))\n");
  solve("convolutional.onnx s.vnnlib");
  EXPECT_THAT(expect_status(0, "cnf2witness q.json q.out"), HasSubstr("verdict:  unknown"));
  expect_status(0, "cadical q.cnf p.drat | cnf2witness q.json --proof p.drat");
  expect_status(0, "bnnproof pack q.json --proof p.drat -o a.tar");
  EXPECT_THAT(expect_status(0, "bnnproof check a.tar"), HasSubstr("claim     unknown"));
  EXPECT_THAT(
      expect_status(20, "bnnsolve convolutional.onnx s.vnnlib --archive b.tar --trust-compiler"),
      HasSubstr("evidence: engine"));
  EXPECT_THAT(expect_status(0, "bnnproof check b.tar"), HasSubstr("claim     unknown"));
  // Its cover does.
  EXPECT_THAT(expect_status(20, "bnnsolve convolutional.onnx s.vnnlib --archive c.tar"),
              HasSubstr("evidence: proof"));
  EXPECT_THAT(expect_status(0, "bnnproof check c.tar"), HasSubstr("claim     unsat"));
}

}  // namespace
}  // namespace bnn::test
