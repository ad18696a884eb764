#include "lib/region/settings.hpp"

#include <gtest/gtest.h>

#include <set>

#include "lib/compile/compile.hpp"
#include "tests/support/random_query.hpp"

namespace bnn::test {
namespace {

std::uint32_t bits_of(const Assignment& assignment, const std::vector<Var>& variables) {
  std::uint32_t bits = 0;
  for (const Var var : variables) bits = 2 * bits + (assignment.holds(Lit(var)) ? 1 : 0);
  return bits;
}

// The circuit's own budget gates are the judge.
std::set<std::uint32_t> within_budget(const Circuit& circuit, const std::vector<Var>& variables) {
  std::set<std::uint32_t> all;
  for (std::uint32_t bits = 0; bits < 1U << variables.size(); ++bits) {
    Assignment assignment;
    for (std::size_t i = 0; i < variables.size(); ++i)
      assignment.set(Lit(variables[i]) ^ ((bits >> i & 1) == 0));
    bool is_ordered = true;
    for_each_order_clause(circuit.legend, [&](Lit a, Lit b) {
      is_ordered = is_ordered && (assignment.holds(a) || assignment.holds(b));
    });
    if (!is_ordered) continue;
    evaluate_gates(circuit, assignment);
    if (!circuit.budget || assignment.holds(circuit.budget->holds))
      all.insert(bits_of(assignment, variables));
  }
  return all;
}

TEST(Settings, AreTheAssignmentsWithinTheBudget) {
  std::vector<Question> questions = further_questions();
  questions.insert(questions.end(),
                   {Property::Robustness, Property::GlobalRobustness, Property::Universal});
  int under_budgets = 0;
  for (int seed = 0; seed < 400; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    const Circuit circuit =
        compile(random_query(seed, questions[seed % questions.size()], seed % 5 == 0));
    const std::vector<Var> variables = circuit.legend.free_variables();
    if (variables.size() > 10) continue;
    Settings settings(circuit, variables);
    std::set<std::uint32_t> seen;
    do {
      ASSERT_TRUE(seen.insert(bits_of(settings.assignment(), variables)).second);
    } while (settings.next());
    EXPECT_TRUE(settings.has_seen_all());
    ASSERT_EQ(seen, within_budget(circuit, variables));
    under_budgets += circuit.budget && !circuit.budget->holds.is_constant() ? 1 : 0;
  }
  EXPECT_GT(under_budgets, 10);
}

}  // namespace
}  // namespace bnn::test
