// Inputs on which runtimes round differently. The right values are ONNX Runtime's, with its graph
// optimizations off and on.
#include <gmock/gmock.h>

#include "tests/support/fixtures.hpp"

namespace bnn::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class EveryReading : public WithFixtures {
 protected:
  std::string in_faults(int status, const std::string& command) const {
    return expect_status(status, "cd faults; " + command);
  }
};

TEST_F(EveryReading, ADefaultLabelInDoubtGivesNoWitness) {
  const std::string query = "label.onnx --range 0:7 --image label.npy";
  EXPECT_THAT(in_faults(0, "bnnsolve " + query + " --norm 1 --epsilon 1 --json"),
              AllOf(HasSubstr(R"("verdict":"unknown")"), HasSubstr(R"("label_doubt":true)"),
                    HasSubstr(R"("candidate":[[)")));
  EXPECT_THAT(in_faults(0, "bnninfo " + query + " --predict --json"), HasSubstr(R"("doubt":true)"));
}

TEST_F(EveryReading, TheSearchGoesOnUntilAWitnessHoldsInAll) {
  in_faults(10, "bnnsolve w2a2.onnx.gz --divide 255 --image w2a2.npy --epsilon 16 -o found.npy");
  EXPECT_THAT(in_faults(0, "bnninfo w2a2.onnx.gz --divide 255 --image found.npy --predict --json"),
              AllOf(Not(HasSubstr(R"("class":9)")), Not(HasSubstr("doubt"))));
}

TEST_F(EveryReading, ANearTieIsNamedAndCountedWithBounds) {
  const std::string query = "tie.onnx --range 0:3 --image tie.npy --epsilon 1 --mask 0 ";
  EXPECT_THAT(in_faults(0, "bnnsolve " + query + "--label 1"),
              HasSubstr("knife edge at outputs 0 and 1"));
  EXPECT_THAT(in_faults(0, "bnnsolve " + query + "--property inversion --target 1 --count --json"),
              AllOf(HasSubstr(R"("count_low":"0","count_high":"2")"), Not(HasSubstr("exact"))));
  EXPECT_THAT(
      in_faults(0, "bnn2cnf " + query +
                       "--label 1 --every-reading --map q.json | picosat | cnf2witness q.json"),
      HasSubstr("verdict:  unknown"));
}

TEST_F(EveryReading, AFoldedBatchNormCounts) {
  const std::string command = "bnnsolve convbn.onnx --image convbn.npy --epsilon 0";
  EXPECT_THAT(in_faults(0, command), HasSubstr("knife edge at neuron 44"));
  EXPECT_THAT(in_faults(20, command + " --knife-edge sums"), HasSubstr("only runtimes that"));
}

TEST_F(EveryReading, AModelIsEquivalentToItself) {
  const std::string query = "w2a2.onnx.gz --divide 255 --property equivalence --other w2a2.onnx.gz";
  in_faults(20, "bnnsolve " + query);
  EXPECT_THAT(in_faults(20, "bnnsolve --count " + query), HasSubstr("count:    0 of"));
  EXPECT_THAT(in_faults(0, "bnn2cnf " + query), HasSubstr("p cnf 1 2"));
}

TEST_F(EveryReading, SoIsOneWithLongScores) {
  if (!std::filesystem::exists(corpus_folder())) GTEST_SKIP() << "no corpus";
  const std::string model = " \"$CORPUS\"/exports/int8_last.onnx.gz";
  EXPECT_THAT(
      expect_status(0, "bnn2cnf" + model + " --divide 255 --property equivalence --other" + model),
      HasSubstr("p cnf 1 2"));
}

TEST_F(EveryReading, ACounterGivesBounds) {
  const Outcome outcome =
      run("cd faults; bnn2cnf eq_a.onnx --range 126:129 --divide 255 --mean 0.485 --std 0.229 "
          "--property equivalence "
          "--other eq_b.onnx --count --map q.json | picosat --all | cnf2witness q.json");
  EXPECT_THAT(outcome.out, testing::ContainsRegex("count: +from [01] to [0-9]+ of 4096"))
      << outcome.err;
}

TEST_F(EveryReading, SaturatedSigmoidsTie) {
  in_faults(10, "bnnsolve sigmoid.onnx sig_ge.vnnlib");
  in_faults(20, "bnnsolve sigmoid.onnx sig_gt.vnnlib");
}

}  // namespace
}  // namespace bnn::test
