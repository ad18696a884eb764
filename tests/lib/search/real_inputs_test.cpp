// Boxes of real inputs into a sum. The goal is that the sum lies in a window, so the truth is
// known.
#include <gtest/gtest.h>

#include <memory>

#include "lib/base/random.hpp"
#include "lib/search/solve.hpp"
#include "tests/support/onnx_chain.hpp"

namespace bnn::test {
namespace {

struct RealBox {
  std::vector<float> weights, lows, highs;

  double sum_at(double share) const {
    double sum = 0;
    for (std::size_t i = 0; i < weights.size(); ++i) {
      const double along = weights[i] > 0 ? share : 1 - share;
      sum += weights[i] * (lows[i] + along * (double{highs[i]} - lows[i]));
    }
    return sum;
  }
};

RealBox draw_box(Random& random) {
  RealBox box;
  const bool has_units = random.chance(0.3);
  for (int input = 1 + random.below(5); input > 0; --input) {
    const float unit = has_units && input % 2 == 0 ? 1000 : 1;
    const auto low = static_cast<float>(random.fraction());
    box.weights.push_back((random.chance(0.5) ? 1.0F : -2.0F) / unit);
    box.lows.push_back(unit * low);
    box.highs.push_back(unit * (low + (input > 1 && random.chance(0.2)
                                           ? 0
                                           : 0.05F * static_cast<float>(1 + random.below(4)))));
  }
  return box;
}

// The grid is the box's corners.
Query sum_between(const RealBox& box, double low, double high) {
  const int count = static_cast<int>(box.weights.size());
  std::vector<float> weights(count, 1);
  weights.resize(2 * weights.size(), -1);
  const Graph graph = OnnxChain({1, count})
                          .then("Mul", {{{count}, box.weights}})
                          .dense(2, weights, {static_cast<float>(-low), static_cast<float>(high)})
                          .binarize()
                          .dense(1, {1, 1})
                          .graph();
  Query query{Property::Assertions};
  InputDomain grid{InputDomain::Kind::Grid};
  std::vector<Assertion>& parts = query.assertions.formula.parts;
  for (int input = 0; input < count; ++input) {
    std::vector<float>& values = grid.grid.emplace_back(1, box.lows[input]);
    if (box.highs[input] > box.lows[input]) values.push_back(box.highs[input]);
    grid.ranges.push_back({0, std::ssize(values) - 1});
    const Operand operand{Operand::Kind::Input, 0, input};
    parts.push_back({Assertion::Kind::Compare, {.left = operand, .offset = box.lows[input]}});
    parts.push_back({Assertion::Kind::Compare, {.right = operand, .offset = -box.highs[input]}});
  }
  parts.push_back(
      {Assertion::Kind::Compare, {.left = Operand{Operand::Kind::Output}, .offset = 1}});
  query.model = std::make_shared<Model>(lower(graph, grid));
  return query;
}

TEST(RealInputs, AWindowIsRefutedExactlyWhenTheBoxMissesIt) {
  for (int seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Random random(seed, 0);
    const RealBox box = draw_box(random);
    // Far narrower than a step of any grid.
    for (const double share : {1e-4, random.fraction(), 1 - 1e-4}) {
      const Answer answer =
          solve(sum_between(box, box.sum_at(share) - 2e-6, box.sum_at(share) + 2e-6));
      EXPECT_NE(answer.verdict, Verdict::Unsat) << share;
    }
    EXPECT_EQ(solve(sum_between(box, box.sum_at(1.02), box.sum_at(2))).verdict, Verdict::Unsat);
    // Each neuron alone can fire.
    EXPECT_EQ(solve(sum_between(box, box.sum_at(0.52), box.sum_at(0.48))).verdict, Verdict::Unsat);
  }
}

}  // namespace
}  // namespace bnn::test
