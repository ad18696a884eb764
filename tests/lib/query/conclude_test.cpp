#include "lib/query/conclude.hpp"

#include <gtest/gtest.h>

#include "lib/compile/compile.hpp"
#include "tests/support/random_query.hpp"
#include "tests/support/reference_solver.hpp"

namespace bnn::test {
namespace {

TEST(Conclude, AClaimedModelOnAKnifeEdgeCanLeadToAWitnessButToNoOptimum) {
  int mended = 0;
  for (int seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Query query = random_query(seed, Property::Robustness, true);
    const Circuit circuit = compile(query);
    if (circuit.legend.knife_edge.empty()) continue;
    ReferenceSolver solver(circuit, Encoding::Auto);
    for (int models = 0; models < 20; ++models) {
      const std::optional<Assignment> model = solver.solve();
      if (!model) break;
      solver.block(*model, circuit.legend.free_variables());
      if (replay(query, decode(query, circuit.legend, *model)).holds()) continue;
      EXPECT_EQ(conclude(query, circuit.legend, {"solver", Evidence::Claim, model, true}).verdict,
                Verdict::Unknown);
      const Answer answer = conclude(query, circuit.legend, {"solver", Evidence::Claim, model});
      if (!answer.witness) continue;
      EXPECT_TRUE(replay(query, *answer.witness).holds());
      ++mended;
    }
  }
  EXPECT_GT(mended, 0);
}

}  // namespace
}  // namespace bnn::test
