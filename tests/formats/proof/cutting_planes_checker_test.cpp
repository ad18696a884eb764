// The checker of cutting-planes proofs, on its own.
#include <gmock/gmock.h>

#include <random>

#include "tests/formats/proof/pb_texts.hpp"
#include "tests/support/refusal.hpp"

namespace bnn::test {
namespace {

using testing::HasSubstr;

// Three pigeons in two holes.
constexpr std::string_view kPigeons = R"(* #variable= 6 #constraint= 5
1 x1 1 x2 >= 1 ;
+1 x3 +1 x4 >= 1 ;
1 x5 1 x6 >= 1 ;
-1 x1 -1 x3 -1 x5 >= -1 ;
1 ~x2 1 ~x4 1 ~x6 >= 2 ;
)";

std::string verdict_on(const std::string& steps) {
  return refusal(
      [&] { check_texts(kPigeons, "pseudo-Boolean proof version 1.2\nf 5\n" + steps + "\n"); });
}

TEST(CuttingPlanes, AcceptsEachRule) {
  for (const char* steps : {
           "pol 1 2 + 3 + 4 + 5 +\nc 6",
           "rup 1 ~x1 >= 1 ;\r\n* a comment\n\nrup >= 1 ;\nc -1",
           "pol 1 3 * x1 + 2 d\ndel id -1\npol 1 2 + 3 + 2 * 4 5 + 2 * + 2 d\nc 7",
           "red 1 ~y1 1 x1 1 x2 >= 1 ; y1 -> 0\nred 2 y1 1 ~x1 1 ~x2 >= 2 ; y1 -> 1\n"
           "rup 1 x1 1 x2 1 x3 1 x4 >= 1 ;\nrup 2 ~x1 1 x2 >= 2 ;\nrup >= 1 ;\nc -1",
       }) {
    EXPECT_EQ(verdict_on(steps), "accepted") << steps;
  }
}

TEST(CuttingPlanes, NamesTheStepThatDoesNotHold) {
  for (const auto& [steps, message] : std::vector<std::pair<std::string, std::string>>{
           {"rup >= 1 ;", "proof:3: this step does not hold: its negation"},
           {"c 1", "no contradiction"},
           {"c 9", "no inequality 9"},
           {"c 4294967297", "no inequality"},
           {"del id 4\npol 4", "proof:4: this step does not hold: there is no inequality 4"},
           {"del id 4\nrup 1 ~x1 >= 1 ;", "does not propagate"},
           {"del id 1 1", "no inequality 1"},
           {"pol 1 2", "leaves 2"},
           {"pol 1 +", "lacks an operand"},
           {"pol 1 0 *", "not positive"},
           {"pol 1 -1 d", "not positive"},
           {"pol 1 999999999999999999 * 999999999999999999 *", "64 bits"},
           {"pol 5 999999999999999999 * 4 *", "64 bits"},
           {"red 1 y1 >= 1 ; y1 -> 0", "redundant"},
           {"red 1 y1 >= 1 ; y1 -> 1\nred 1 ~y1 >= 1 ; y1 -> 0", "proof:4"},
           {"red 1 y1 >= 1 ; y1 -> 1\ndel id 6\nred 1 ~y1 >= 1 ; y1 -> 0", "proof:5"},
           {"red 1 y1 1 y2 >= 1 ; y1 -> 1\nred 1 ~y1 1 y3 >= 1 ; y1 -> 0", "proof:4"},
           {"a >= 1 ;\nc -1", "expected rup"},
           {"rup 1 q1 >= 1 ;", "expected a variable"},
           {"rup 1 x0 >= 1 ;", "numbered from 1"},
           {"rup 1 x1 1 x2 >= 1", "expected ';'"},
           {"pol 1 2 + 3 + 4 + 5 +", "without a contradiction"}}) {
    EXPECT_THAT(verdict_on(steps), HasSubstr(message)) << steps;
  }
  EXPECT_THAT(refusal([] { check_texts(kPigeons, "pseudo-Boolean proof version 1.2\nf 4\n"); }),
              HasSubstr("another formula"));
}

constexpr int kDrawnVariables = 6;

pb::Inequality drawn_inequality(std::mt19937& random) {
  pb::Inequality drawn;
  const bool is_clause = random() % 2 == 0;
  for (std::uint32_t variable = 1; variable <= kDrawnVariables; ++variable) {
    const pb::Literal literal{2 * variable + static_cast<std::uint32_t>(random() % 2)};
    if (random() % 2 == 0) drawn.add(is_clause ? 1 : 1 + random() % 4, literal);
  }
  std::shuffle(drawn.terms.begin(), drawn.terms.end(), random);
  drawn.degree = is_clause ? 1 : random() % (drawn.total() / 2 + 2);
  return drawn;
}

bool has_solution(const std::vector<pb::Inequality>& all) {
  for (unsigned bits = 0; bits < 2U << kDrawnVariables; bits += 2) {
    const auto holds = [&](const pb::Inequality& inequality) {
      std::int64_t sum = 0;
      for (const auto& [weight, literal] : inequality.terms)
        sum += (bits >> literal.variable() & 1) != literal.negated() ? weight : 0;
      return sum >= inequality.degree;
    };
    if (std::ranges::all_of(all, holds)) return true;
  }
  return false;
}

// Propagation from scratch, by its definition.
bool propagates_to_conflict(const std::vector<pb::Inequality>& all) {
  std::set<pb::Literal> holding;
  for (int round = 0; round <= kDrawnVariables; ++round) {
    for (const pb::Inequality& inequality : all) {
      std::int64_t slack = inequality.total() - inequality.degree;
      for (const auto& [weight, literal] : inequality.terms)
        slack -= holding.contains(~literal) ? weight : 0;
      if (slack < 0) return true;
      for (const auto& [weight, literal] : inequality.terms) {
        if (weight > slack && !holding.contains(~literal)) holding.insert(literal);
      }
    }
  }
  return false;
}

TEST(CuttingPlanes, RandomStepsPassExactlyWhereTheyShould) {
  int lemmas = 0, witnessed = 0;
  for (int seed = 0; seed < 400; ++seed) {
    std::mt19937 random(seed);
    pb::Checker checker;
    std::vector<pb::Inequality> all;
    while (all.size() < 5) checker.require(all.emplace_back(drawn_inequality(random)));
    const bool is_satisfiable = has_solution(all);
    for (int step = 0; step < 40; ++step) {
      const pb::Inequality lemma = drawn_inequality(random);
      all.push_back(lemma.negation());
      const bool follows = propagates_to_conflict(all);
      all.back() = lemma;
      const bool is_red = !lemma.terms.empty() && random() % 3 == 0;
      const bool passes =
          refusal([&] {
            is_red ? checker.red(lemma, lemma.terms[0].literal) : checker.rup(lemma);
          }) == "accepted";
      ASSERT_TRUE(is_red ? passes || !follows : passes == follows) << seed;
      if (!passes) all.pop_back();
      ASSERT_EQ(has_solution(all), is_satisfiable) << seed;
      lemmas += follows ? 1 : 0;
      witnessed += passes && !follows ? 1 : 0;
    }
  }
  EXPECT_GT(lemmas, 2000);
  EXPECT_GT(witnessed, 50);
}

}  // namespace
}  // namespace bnn::test
