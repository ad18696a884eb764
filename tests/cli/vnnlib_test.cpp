// VNN-LIB queries through bnnsolve and the competition's scripts, on networks with one input:
//   tenth.onnx   y = 0.1 sign(x - 0.5)      twoout.onnx  z = (3, -3) sign(x - 0.5), p = softmax(z)
//   thr.onnx     y = x > float32(0.1)       u8.onnx      y = sign(x - 127.5), x of uint8
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/support/environment.hpp"

namespace bnn::test {
namespace {

using testing::HasSubstr;
using testing::MatchesRegex;

class VnnlibQuery : public testing::Test {
 protected:
  static constexpr int kSat = 10, kUnsat = 20;
  static constexpr const char* kScalars = "(declare-const X_0 Real)(declare-const Y_0 Real)";
  static constexpr const char* kBothOutputs =
      "(declare-network f (declare-input X float32 [1,1]) (declare-output Z float32 [1,2])"
      "(declare-output P float32 [1,2])) (assert (== X[0,0] 1.0))";

  void SetUp() override {
    ASSERT_EQ(scratch.run("cp \"$SOURCE\"/tests/fixtures/faults/*.{onnx,vnnlib} .").status, 0);
  }

  Outcome solve(const std::string& words) const { return scratch.run("bnnsolve " + words); }
  Outcome solve(const std::string& model, const std::string& query) const {
    scratch.write("q.vnnlib", query);
    return solve(model + " q.vnnlib");
  }

  std::string result_of(const std::string& networks, const std::string& query) const {
    scratch.write("vnnlib/q.vnnlib", query);
    const Outcome outcome = scratch.run(fmt::format(
        "cd vnnlib && BNNSOLVE=bnnsolve \"$SOURCE\"/vnncomp/run_instance.sh v1 c \"{}\" q.vnnlib "
        "../result 480.0",
        networks));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return scratch.read("result");
  }

  Scratch scratch;
};

TEST_F(VnnlibQuery, AConstantHasTheDeclaredType) {
  EXPECT_EQ(solve("tenth.onnx tenth.vnnlib").status, kSat);
  EXPECT_EQ(solve("tenth.onnx tenth_gt.vnnlib").status, kUnsat);
  EXPECT_EQ(solve("tenth.onnx", std::string(kScalars) + "(assert (> Y_0 0.1))").status, kSat);
}

TEST_F(VnnlibQuery, ASumOfOutputsIsRefusedOnlyWhereItsRoundingMatters) {
  const std::string pair =
      "(declare-network f (declare-input A float32 [1,1]) (declare-output B float32 [1,1]))"
      "(declare-network g (declare-input C float32 [1,1]) (declare-output D float32 [1,1]))";
  const std::string models = "thr.onnx --other tenth.onnx";
  // 0.1 + 0.9 is below 1 in exact sums of float32 values, and rounds to 1.
  EXPECT_THAT(solve(models, pair + "(assert (> B[0,0] (+ D[0,0] 0.9)))").err,
              HasSubstr("line 1: for this model, float32 rounding"));
  EXPECT_EQ(solve(models, pair + "(assert (> B[0,0] (+ D[0,0] 1.05)))").status, kSat);
  EXPECT_EQ(solve(models, pair + "(assert (> B[0,0] (+ D[0,0] 1.2)))").status, kUnsat);
  // float32(1 + 0.1) is more than float32(0.1) above 1, and 0.1 + 1e-9 is 0.1.
  for (const std::string sum : {"(<= C[0,0] (+ A[0,0] 0.1))", "(> (+ D[0,0] 0.000000001) D[0,0])",
                                "(> (+ D[0,0] D[0,0] D[0,0]) 0.3)"}) {
    EXPECT_THAT(solve(models, fmt::format("{}(assert {})", pair, sum)).err,
                HasSubstr("float32 rounding"));
  }
  EXPECT_THAT(solve("sigmoid.onnx",
                    "(declare-network f (declare-input X float32 [1,2]) (declare-output Y float32 "
                    "[1,2])) (assert (<= 0 X[0,0] 1)) (assert (<= 0 X[0,1] 1))"
                    "(assert (> (+ Y[0,0] 1000) (+ Y[0,1] 1000)))")
                  .err,
              HasSubstr("float32 rounding"));
}

TEST_F(VnnlibQuery, NoPointOfARealBoxIsLost) {
  EXPECT_EQ(solve("thr.onnx strict.vnnlib").status, kSat);
  const std::string scalars = kScalars;
  EXPECT_EQ(result_of("../thr.onnx", scratch.read("strict.vnnlib")),
            "sat\n((X_0 0.10000000149011612)\n (Y_0 0))\n");
  // Only float32(0.1) is near, and it lies outside; the result has a number that rounds to it.
  EXPECT_EQ(result_of("../thr.onnx", scalars + "(assert (= X_0 0.1))(assert (<= Y_0 0))"),
            "sat\n((X_0 0.1)\n (Y_0 0))\n");
  EXPECT_EQ(solve("tenth.onnx", scalars + "(assert (> X_0 0.5))(assert (<= Y_0 0))").status,
            kUnsat);
}

TEST_F(VnnlibQuery, TheDeclaredOutputIsTheOneAskedAbout) {
  const Outcome named = solve("twoout.onnx named.vnnlib");
  EXPECT_TRUE(named.status == kSat || named.err.find("Softmax") != std::string::npos) << named.err;
  EXPECT_THAT(solve("topk.onnx topk.vnnlib").err, HasSubstr("the output 'v' is not supported"));
  const std::string top =
      "(declare-network f (declare-input X real [1,1]) (declare-output I int64 [1,1] \"i\"))"
      "(assert (== I[0,0] 1))";
  EXPECT_EQ(solve("topk.onnx", top + "(assert (<= X[0,0] 0.25))").status, kSat);
  EXPECT_EQ(solve("topk.onnx", top + "(assert (>= X[0,0] 0.75))").status, kUnsat);
  EXPECT_THAT(solve("twoout.onnx", top).err, HasSubstr("no output 'i'; choose among 'z', 'p'"));
  const std::string both = kBothOutputs;
  EXPECT_THAT(solve("twoout.onnx", both + "(assert (> Z[0,0] 0.0))(assert (> P[0,0] 0.0))").err,
              HasSubstr("one output of each network"));
  EXPECT_THAT(result_of("../twoout.onnx", both + "(assert (> Z[0,0] 2.0))"),
              MatchesRegex("sat\nX float32 .1,1.\n1.0\nZ float32 .1,2.\n3.0\n-3.0\n"
                           "P float32 .1,2.\n0.9975[0-9]*\n0.0024[0-9]*\n"));
}

TEST_F(VnnlibQuery, IntegerInputsAreSearchedWhole) {
  EXPECT_EQ(solve("u8.onnx u8.vnnlib").status, kSat);
  const std::string fires = std::string(kScalars) + "(assert (>= Y_0 0))";
  EXPECT_EQ(solve("u8.onnx", fires + "(assert (< X_0 128))").status, kUnsat);
  EXPECT_EQ(solve("u8.onnx", fires + "(assert (<= X_0 127.9999999))").status, kUnsat);
  const std::string typed =
      "(declare-network f (declare-input X uint8 [1,1]) (declare-output Y float32 [1,1]))"
      "(assert (<= X[0,0] 128))(assert (> Y[0,0] 0.0))";
  EXPECT_EQ(result_of("[('f','u8.onnx')]", typed),
            "sat\nX uint8 [1,1]\n128\nY float32 [1,1]\n1.0\n");
  EXPECT_THAT(solve("thr.onnx", typed).err, HasSubstr("declares X as uint8"));
}

TEST_F(VnnlibQuery, TheHarnessNamesTwoNetworksInAnyOrder) {
  const auto query = [](const char* relation) {
    return fmt::format(
        "; (declare-network g\n(vnnlib-version <2.0>)\n"
        "(declare-network f (declare-input A real [1,1]) (declare-output B real [1,1]))\n"
        "(declare-network\n g {} (declare-input C real [1,1]) (declare-output D real [1,1]))\n"
        "(assert (== A[0,0] 0.25))(assert (== C[0,0] 0.75))(assert (> B[0,0] D[0,0]))",
        relation);
  };
  EXPECT_EQ(result_of("[('g', 'tenth.onnx'), ('f', '../thr.onnx')]", query("")),
            "sat\nA real [1,1]\n0.25\nB real [1,1]\n1.0\n"
            "C real [1,1]\n0.75\nD real [1,1]\n0.10000000149011612\n");
  EXPECT_EQ(result_of("[('f', 'tenth.onnx'), ('g', 'thr.onnx')]", query("")), "unsat\n");
  const std::string equal = query("(equal-to f)");
  EXPECT_EQ(result_of("[('f', 'thr.onnx'), ('g', 'thr.onnx')]", equal), "unsat\n");
  EXPECT_EQ(result_of("[('f', 'thr.onnx'), ('g', 'tenth.onnx')]", equal), "error\n");
  EXPECT_EQ(result_of("[('f', 'thr.onnx')]", equal), "unsat\n");
  EXPECT_EQ(result_of("[('h', 'thr.onnx')]", equal), "error\n");
}

TEST_F(VnnlibQuery, ArchivesHoldTheSameQuery) {
  for (const std::string words :
       {"tenth.onnx tenth_gt.vnnlib", "thr.onnx strict.vnnlib", "u8.onnx u8.vnnlib"}) {
    const Outcome outcome = solve(words + " --archive a.tar; bnnproof check a.tar");
    EXPECT_EQ(outcome.status, 0) << words << outcome.err;
  }
}

// Release 1.0.0 wrote it: its strict bound is a float32, and its output is TopK's second.
TEST_F(VnnlibQuery, AVersionOneArchiveOpensAsItsMapSays) {
  const Outcome outcome = scratch.run("bnnproof check \"$SOURCE\"/tests/fixtures/vnnlib-v1.tar.xz");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

}  // namespace
}  // namespace bnn::test
