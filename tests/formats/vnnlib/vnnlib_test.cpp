#include "formats/vnnlib/vnnlib.hpp"

#include <gmock/gmock.h>

#include <array>
#include <cfloat>
#include <cmath>
#include <random>

#include "tests/support/environment.hpp"
#include "tests/support/refusal.hpp"

namespace bnn::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const std::string kVersionOne =
    "(declare-const X_0 Real) (declare-const X_1 Real)\n"
    "(declare-const Y_0 Real) (declare-const Y_1 Real) (assert (<= Y_0 100))\n";
const std::string kTwoNetworks =
    "(vnnlib-version <2.0>) (declare-network f (declare-input A Real [1, 2]) (declare-output B "
    "Real [2]))\n"
    "(declare-network g (equal-to f) (declare-input C float32 [1,2]) (declare-output D Real [2]))\n"
    "(assert (> B[0] D[1]))";

using Values = std::array<double, 4>;  // X_0, X_1, Y_0, Y_1

bool holds(const Assertion& assertion, const Values& values) {
  const auto value = [&](const std::optional<Operand>& operand) {
    return operand ? values[2 * static_cast<int>(operand->kind) + operand->index] : 0;
  };
  if (assertion.kind == Assertion::Kind::Compare) {
    const Comparison& comparison = assertion.comparison;
    const double lead = value(comparison.left) - value(comparison.right);
    return comparison.strict ? lead > comparison.offset : lead >= comparison.offset;
  }
  const auto count = std::count_if(assertion.parts.begin(), assertion.parts.end(),
                                   [&](const Assertion& part) { return holds(part, values); });
  return assertion.kind == Assertion::Kind::All ? count == assertion.parts.size() : count > 0;
}

// A random formula's text, and its truth at the values, worked out side by side.
std::pair<std::string, bool> random_formula(std::mt19937& random, const Values& values, int depth) {
  if (depth > 0 && random() % 4 != 0) {
    const auto [first, a] = random_formula(random, values, depth - 1);
    const auto [second, b] = random_formula(random, values, depth - 1);
    const std::array<std::pair<const char*, bool>, 3> joins = {
        {{"and", a && b}, {"or", a || b}, {"=>", !a || b}}};
    const auto [symbol, truth] = joins[random() % 3];
    const std::string text = fmt::format("({} {} {})", symbol, first, second);
    return random() % 3 == 0 ? std::pair("(not " + text + ")", !truth) : std::pair(text, truth);
  }
  const std::array<std::pair<const char*, double>, 6> terms = {
      {{"X_0", values[0]},
       {"(- X_1)", -values[1]},
       {"(+ 1 (* Y_0 -2))", 1 - 2 * values[2]},
       {"(/ (- Y_0 Y_1) 2)", (values[2] - values[3]) / 2},
       {"(- (+ Y_1 X_0) X_0 1)", values[3] - 1},
       {"(* 2 0.5)", 1}}};
  const auto [term, left] = terms[random() % 6];
  const int right = static_cast<int>(random() % 3) - 1;
  const std::array<std::pair<const char*, bool>, 6> relations = {{{"<", left < right},
                                                                  {"<=", left <= right},
                                                                  {">", left > right},
                                                                  {">=", left >= right},
                                                                  {"==", left == right},
                                                                  {"!=", left != right}}};
  const auto [symbol, truth] = relations[random() % 6];
  return {fmt::format("({} {} {})", symbol, term, right), truth};
}

TEST(Vnnlib, FormulasKeepTheirMeaningAndTheirModelsStayInTheDomain) {
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    Values values;
    for (double& value : values) value = static_cast<double>(random() % 5) - 2;
    const auto [text, truth] = random_formula(random, values, 3);
    const Vnnlib file = parse_vnnlib(fmt::format("{}(assert {})", kVersionOne, text), "q");
    ASSERT_EQ(holds(file.assertions.formula, values), truth) << text;
    for (int input = 0; input < 2 && truth; ++input) {
      const InputValue ordinal = float_ordinal(static_cast<float>(values[input]));
      ASSERT_TRUE(float_domain(file).ranges[input].contains(ordinal)) << text;
    }
  }
}

TEST(Vnnlib, ConstantsAreRoundedAsTheirUseNeeds) {
  const auto offset = [](const char* formula) {
    Vnnlib file = parse_vnnlib(fmt::format("{}(assert {})", kVersionOne, formula), "q");
    round_real_bounds(file, false);
    return file.assertions.formula.parts.back().comparison.offset;
  };
  EXPECT_EQ(offset("(>= X_0 0.1)"), 0.1F);
  EXPECT_EQ(offset("(>= Y_0 0.1)"), 0.1);
  EXPECT_EQ(offset("(<= (* -1.0 Y_0) -0.30000001192092896)"), 0.3F);
  EXPECT_EQ(offset("(>= (* 0.1 Y_0) 0.3)"), 3);
  EXPECT_EQ(offset("(>= (+ Y_0 0.3) (+ Y_1 0.1 0.2))"), 0);
}

TEST(Vnnlib, Float32TermsAreComputedInFloat32) {
  std::mt19937 random(2);
  const auto tenths = [&] { return static_cast<float>(static_cast<int>(random() % 19) - 9) / 10; };
  for (int round = 0; round < 3000; ++round) {
    const float a = tenths(), b = tenths(), c = tenths(), first = tenths(), second = tenths();
    const std::array<std::pair<std::string, float>, 4> terms{
        {{"Y[0]", first},
         {fmt::format("(+ (* {} Y[0]) {})", a, b), a * first + b},
         {fmt::format("(- {} Y[0] {})", a, b), a - (first + b)},
         {fmt::format("(* (- Y[1] Y[0]) {})", a * 10), (second - first) * (a * 10)}}};
    const auto& [term, value] = terms[round % 4];
    for (const bool strict : {false, true}) {
      const std::string formula = fmt::format("({} {} {})", strict ? ">" : ">=", term, c);
      const Vnnlib file = parse_vnnlib(
          "(declare-network f (declare-input X float32 [2]) (declare-output Y float32 [2]))"
          "(assert (<= Y[0] 100.0)) (assert " +
              formula + ")",
          "q");
      ASSERT_EQ(holds(file.assertions.formula, {0, 0, first, second}),
                strict ? value > c : value >= c)
          << formula << " at " << first << ", " << second;
    }
  }
}

// float32(0.1) lies above 0.1, and float32(0.7) below 0.7.
TEST(Vnnlib, RealBoundsKeepTheFloatsThatTheirPointsRoundTo) {
  const auto admits = [](const std::string& formula, float value, bool for_grid = false) {
    Vnnlib file = parse_vnnlib(kVersionOne + "(assert " + formula + ")", "q");
    round_real_bounds(file, for_grid);
    return holds(file.assertions.formula, {value, 0, 0, 0});
  };
  for (const std::string symbol : {">", ">=", "<", "<=", "=", "!="}) {
    EXPECT_TRUE(admits("(" + symbol + " X_0 0.1)", 0.1F)) << symbol;
    EXPECT_TRUE(admits("(" + symbol + " X_0 0.7)", 0.7F)) << symbol;
  }
  EXPECT_FALSE(admits("(>= X_0 0.1)", std::nextafter(0.1F, 0.0F)));
  EXPECT_FALSE(admits("(> X_0 0.5)", 0.5F));
  EXPECT_TRUE(admits("(or (and (< X_0 0.7) (> Y_0 1)) (>= X_0 0.7))", 0.7F));
  EXPECT_FALSE(admits("(or (< 0.7 X_0 0.7) (> X_0 1))", 0.7F));
  EXPECT_FALSE(admits("(<= 0.7 X_0 1)", 0.7F, true));
  EXPECT_TRUE(admits("(<= 0.7 X_0 1)", std::nextafter(0.7F, 1.0F), true));
  EXPECT_TRUE(admits("(<= 0.7 X_0 0.70000005)", 0.7F, true));
}

TEST(Vnnlib, WhatIsWrittenKeepsToTheGrammarOfVersionTwo) {
  const Vnnlib file = parse_vnnlib(kTwoNetworks +
                                       "(assert (or false (< A[0,1] 1e-7) (> D[0] 2e20)))"
                                       "(assert (<= -1 (- A[0,1] C[0,1]) 1))",
                                   "q");
  const OnnxSignature signature{
      {"x", Shape{1, 2}}, {{"label", Shape{kSymbolicSize}}, {"y", Shape{2}}}, 1};
  const std::string text = vnnlib_text(file.assertions, {signature, signature});
  EXPECT_EQ(text, R"((vnnlib-version <2.0>)
(declare-network N
  (declare-input X real [1,2])
  (declare-output Y_0 real [1])
  (declare-output Y real [2]))
(declare-network N2
  (declare-input X2 real [1,2])
  (declare-output Y2_0 real [1])
  (declare-output Y2 real [2]))
(assert (>= (- X[0,1] X2[0,1]) -1.0))
(assert (>= (- X2[0,1] X[0,1]) -1.0))
(assert (> Y[0] Y2[1]))
(assert (or
  (> (* 0.0 X[0,0]) 0.0)
  (< X[0,1] 0.0000001)
  (> Y2[0] 200000000000000000000.0)))
)");
  EXPECT_EQ(vnnlib_text(parse_vnnlib(text, "q").assertions, {signature, signature}), text);
}

TEST(Vnnlib, DomainsCoverTheBoxes) {
  const Vnnlib boxes = parse_vnnlib(
      kVersionOne +
          "; two boxes\r(assert (or (and (<= 0 X_0 2) (= X_1 5)) (and (<= 4 X_0 5) (= X_1 5))))",
      "q");
  EXPECT_THAT(grid_domain(boxes, {}).ranges, ElementsAre(Interval{0, 5}, Interval{5, 5}));
  EXPECT_THAT(grid_domain(boxes, 3).grid,
              ElementsAre(ElementsAre(0, 1, 2, 3, 4, 4.5, 5), ElementsAre(5)));

  const Vnnlib open =
      parse_vnnlib(kVersionOne + "(assert (<= 0.1 X_0 0.7)) (assert (>= X_1 0))", "q");
  EXPECT_THAT(float_domain(open).ranges,
              ElementsAre(Interval{float_ordinal(0.1F), float_ordinal(0.7F)},
                          Interval{0, float_ordinal(FLT_MAX)}));
  EXPECT_THAT(refusal([&] { grid_domain(open, {}); }), HasSubstr("X_1 has no upper bound"));
  const Vnnlib crossed = parse_vnnlib(kVersionOne + "(assert (<= 2 X_1 1))", "q");
  EXPECT_THAT(refusal([&] { float_domain(crossed); }), HasSubstr("bounds on X_1 contradict"));
}

TEST(Vnnlib, TiesBetweenTwoNetworksBecomeTheSpread) {
  const Vnnlib file =
      parse_vnnlib(kTwoNetworks +
                       "(assert (and (== A[0,0] C[0, 0]) (<= -1 (- A[0,1] C[0,1]) 1)))"
                       "(assert (<= 0 C[0,0] 3)) (assert (<= 2 A[0,1] 4))",
                   "q");
  EXPECT_TRUE(file.networks[1].equals_first);
  EXPECT_THAT(file.assertions.spread, ElementsAre(0, 1));
  EXPECT_EQ(file.assertions.formula.parts.size(), 5);
  EXPECT_THAT(grid_domain(file, {}).ranges, ElementsAre(Interval{0, 3}, Interval{1, 5}));
  EXPECT_THAT(parse_vnnlib(kTwoNetworks, "q").assertions.spread, ElementsAre(INFINITY, INFINITY));
}

TEST(Vnnlib, RefusalsNameTheLine) {
  std::string deep = "(assert ";
  for (int level = 0; level < 100000; ++level) deep += "(not ";
  for (const auto& [text, fault] : std::vector<std::pair<std::string, std::string>>{
           {kVersionOne + "(assert (<= X_0 (* 2 X_1)))",
            "line 3: this comparison cannot be encoded"},
           {kVersionOne + "(assert (<= X_0 Y_0))", "line 3: this comparison"},
           {kVersionOne + "\r\n(assert (<= (+ Y_0 Y_1) 1))", "line 4: this comparison"},
           {kVersionOne + "(assert (<= (* Y_0 Y_1) 1))", "not linear"},
           {kVersionOne + "(assert (<= (/ Y_0 0) 1))", "division by zero"},
           {kVersionOne + "(assert (<= X_2 1))", "'X_2' is neither"},
           {kVersionOne + "(assert (<= X_0 1e39))", "float32"},
           {kVersionOne + "(assert (<= X_0 1)", "cut off"},
           {kVersionOne + "(declare-const X_3 Real)", "X_2 is not declared"},
           {kVersionOne + "(declare-const X_2 Int)", "type 'int'"},
           {kVersionOne + deep, "limit of 200"},
           {"(declare-const X_0 Real) (declare-const Y_0 Real)", "no assertion mentions an output"},
           {kTwoNetworks + "(assert (<= (- A[0,0] C[0,0]) 1))",
            "line 3: the two networks' inputs must"},
           {kTwoNetworks + "(assert (< -1 (- A[0,0] C[0,0]) 1))", "both ends included"},
           {kTwoNetworks + "(assert (or (= A[0,0] C[0,0]) (> B[0] 1)))", "outside every 'or'"},
           {kTwoNetworks + "(assert (<= A[0,2] 1))", "outside its declared shape"},
           {kTwoNetworks + "(assert (<= A[1] 1))", "needs 2 indices"},
           {kTwoNetworks + "(declare-network h)", "a third network"},
       }) {
    const std::string& bytes = text;
    EXPECT_THAT(refusal([&] { parse_vnnlib(bytes, "q"); }), HasSubstr(fault));
  }
}

TEST(Vnnlib, ReadsTheCompetitionsFiles) {
  const auto path =
      corpus_folder() / "traffic_signs/vnnlib/model_30_idx_1066_eps_3.00000.vnnlib.gz";
  if (!std::filesystem::exists(path)) GTEST_SKIP() << "no corpus";
  const InputDomain domain = grid_domain(read_vnnlib(path), {});
  EXPECT_EQ(domain.kind, InputDomain::Kind::Integers);
  ASSERT_EQ(domain.ranges.size(), 30 * 30 * 3);
  EXPECT_EQ(domain.ranges[0].size(), 7);
}

}  // namespace
}  // namespace bnn::test
