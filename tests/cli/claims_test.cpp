// Every answer, row, summary and archive states all that it is about.
#include <gmock/gmock.h>

#include "tests/support/fixtures.hpp"

namespace bnn::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

using WholeClaim = WithFixtures;

TEST_F(WholeClaim, AnAnswerNamesItsModelImageScalingAndEvidence) {
  const std::string hash = expect_status(0, "sha256sum dense.onnx").substr(0, 64);
  EXPECT_THAT(expect_status(20, "bnnsolve $Q --epsilon 6"),
              AllOf(HasSubstr(hash), HasSubstr("images.npy, index 0"), HasSubstr("values 0 to 255"),
                    HasSubstr("6 in input steps"), HasSubstr("evidence: engine"),
                    Not(HasSubstr("proved"))));
  EXPECT_THAT(
      expect_status(20, "bnnsolve $Q --epsilon 4 --divide 2 --std 0.5 --json"),
      AllOf(HasSubstr(R"("evidence":"engine")"), HasSubstr(R"("epsilon":4,"network_epsilon":4)"),
            HasSubstr("(value / 2) / 0.5")));
  expect_status(20, "bnn2cnf $Q --epsilon 6 -o q.cnf && cadical q.cnf p >log");
  EXPECT_THAT(expect_status(20, "cnf2witness q.cnf.json log"), HasSubstr("evidence: claim"));
  EXPECT_THAT(expect_status(20, "cnf2witness q.cnf.json log --proof p"),
              HasSubstr("evidence: proof: proved"));
  EXPECT_THAT(expect_status(20, "bnnsolve $Q --epsilon 6 --archive a.tar"),
              HasSubstr("evidence: proof: proved"));
}

TEST_F(WholeClaim, RowsAndSummariesCarryTheRestriction) {
  for (const std::string option : {"--salient 0.25", "--mask 0-3"}) {
    const Outcome outcome = run("bnnsolve dense.onnx --image images.npy --epsilon 1 " + option);
    EXPECT_THAT(outcome.out, HasSubstr("only 4 of the 16 inputs may change"));
    EXPECT_THAT(outcome.err,
                testing::ContainsRegex("certified accuracy: [^\n]*where only 4 of the 16"));
  }
}

TEST_F(WholeClaim, ADataSetUnderMinimizeGivesStatisticsOfTheRadius) {
  EXPECT_THAT(run("bnnsolve dense.onnx --image images.npy --minimize").err,
              AllOf(HasSubstr("median"), Not(HasSubstr("certified accuracy"))));
}

TEST_F(WholeClaim, AnArchiveKeepsTheImagesIndex) {
  run("bnnsolve dense.onnx --image images.npy --index 2 --epsilon 1 --archive a.tar");
  for (const char* command : {"bnnproof check a.tar", "tar xOf a.tar README.txt"}) {
    EXPECT_THAT(expect_status(0, command), HasSubstr("images.npy, index 2"));
  }
}

TEST_F(WholeClaim, OneOutputIsJudgedByItsSign) {
  EXPECT_THAT(expect_status(10,
                            "printf 'p cnf 1 1\\n1 0\\n' | cnf2bnn - -o one.onnx; bnnsolve "
                            "one.onnx --range 0:1 --property inversion --target 1"),
              HasSubstr("about its sign"));
  EXPECT_THAT(run("echo 0 >x.csv; bnnsolve one.onnx --range 0:1 --image x.csv --epsilon 0,1").err,
              HasSubstr("about its sign"));
}

TEST_F(WholeClaim, AMisclassifiedImageIsCalledSo) {
  EXPECT_THAT(expect_status(10, "bnnsolve $Q --epsilon 1 --label 0"),
              HasSubstr("misclassified to begin with"));
}

}  // namespace
}  // namespace bnn::test
