#include <gtest/gtest.h>

#include "lib/circuit/influence.hpp"

namespace bnn::test {
namespace {

// Expanding a knife edge leaves such a block behind.
TEST(MeanField, ABlockMayHaveWeightsAndNoInputs) {
  const Lit input(Var{1}), constant(Var{2}), goal(Var{3});
  Circuit circuit{3};
  circuit.blocks = {{{}, std::make_shared<Weights>(Weights{1, 0}), {{constant.var(), 0, 0}}},
                    {{{input}, {constant}}, nullptr, {{goal.var(), 0, 2}}}};
  EXPECT_GT(influences(circuit, {goal}, 0.5F).front()[input.var().number], 0.5F);
}

}  // namespace
}  // namespace bnn::test
