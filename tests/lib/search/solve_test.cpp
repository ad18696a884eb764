// Every engine and job against brute force on the float graph.
#include "lib/search/solve.hpp"

#include <gmock/gmock.h>

#include <set>
#include "lib/compile/compile.hpp"
#include "lib/query/region.hpp"

#include "lib/search/attempt.hpp"
#include "lib/search/count/witness_tally.hpp"
#include "tests/lib/search/simd_targets.hpp"
#include "tests/support/brute_force.hpp"
#include "tests/support/random_query.hpp"
#include "tests/support/seeds.hpp"

namespace bnn::test {
namespace {

class EachProperty : public testing::TestWithParam<Property> {
 protected:
  template <typename Check>
  void for_each_query(int count, Check check, bool inexact_sums = false) {
    for (int seed = 0; seed < seed_count(count) && !HasFailure(); ++seed) {
      SCOPED_TRACE(testing::Message() << "seed " << seed);
      const Query query = random_query(seed, GetParam(), inexact_sums);
      check(query, brute_force(query));
    }
  }
};

void expect_verdict(const Query& query, const Truth& truth, const SolveOptions& options) {
  const Answer answer = solve(query, options);
  ASSERT_EQ(answer.verdict, truth.witnesses > 0 ? Verdict::Sat : Verdict::Unsat);
  EXPECT_EQ(answer.evidence, truth.witnesses > 0 ? Evidence::Witness : Evidence::Engine);
  EXPECT_EQ(answer.witness && replay(query, *answer.witness).holds(), truth.witnesses > 0);
}

void expect_optimum(Query query, const Truth& truth, SolveOptions options) {
  if (!has_distance(query)) return;
  query.minimize = true;
  options.on_bounds = [&](std::int64_t lower, std::optional<std::int64_t> upper) {
    EXPECT_LE(lower, truth.optimum.value_or(lower));
    EXPECT_GE(upper.value_or(INT64_MAX), truth.optimum.value_or(INT64_MAX));
  };
  const Answer answer = solve(query, options);
  EXPECT_EQ(answer.verdict, truth.optimum ? Verdict::Optimum : Verdict::Unsat);
  EXPECT_EQ(answer.replay.cost, truth.optimum);
}

void expect_count(Query query, Count over, std::int64_t expected, const SolveOptions& options) {
  query.count = over;
  const Answer answer = solve(query, options);
  const Tally tally = answer.tally.value_or(Tally{});
  EXPECT_EQ(tally.low, std::to_string(expected));
  EXPECT_TRUE(tally.is_exact());
  EXPECT_EQ(answer.verdict, expected > 0 ? Verdict::Sat : Verdict::Unsat);
}

TEST_P(EachProperty, EnumerationDecidesMinimizesAndCounts) {
  for_each_query(60, [](const Query& query, const Truth& truth) {
    on_each_target([&](int threads) {
      const SolveOptions options{Engine::Enumerate, threads};
      expect_verdict(query, truth, options);
      expect_optimum(query, truth, options);
      expect_count(query, Count::Inputs, truth.witnesses, options);
      if (query.excluded.empty()) expect_count(query, Count::Patterns, truth.patterns, options);
    });
  });
}

TEST_P(EachProperty, TheCutEngineDecidesMinimizesAndCounts) {
  int turn = 0;
  for_each_query(150, [&](const Query& query, const Truth& truth) {
    const SolveOptions options{Engine::Cut, 1 + ++turn % 2};
    expect_verdict(query, truth, options);
    expect_optimum(query, truth, options);
    expect_count(query, Count::Inputs, truth.witnesses, options);
    if (query.excluded.empty()) expect_count(query, Count::Patterns, truth.patterns, options);
  });
}

TEST(FurtherQuestions, EveryCompleteEngineAgrees) {
  const std::vector<Question> questions = further_questions();
  for (int seed = 0; seed < seed_count(270) && !HasFailure(); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    const Query query = random_query(seed, questions[seed % questions.size()]);
    const Truth truth = brute_force(query);
    for (const Engine engine :
         {Engine::Auto, Engine::Cut, Engine::Enumerate, Engine::Sat, Engine::Ceg}) {
      SCOPED_TRACE(name_of(engine));
      expect_verdict(query, truth, {engine});
      expect_optimum(query, truth, {engine});
      if (engine != Engine::Sat && engine != Engine::Ceg)
        expect_count(query, Count::Inputs, truth.witnesses, {engine});
    }
  }
}

// solve() weighs patterns only where they are fewer than the inputs, which leaves out raw inputs.
TEST_P(EachProperty, WeighedPatternsCountTheInputs) {
  for_each_query(60, [](Query query, const Truth& truth) {
    query.count = Count::Inputs;
    if (!search::counts_by_cells(query)) return;
    Query patterns = query;
    patterns.count = Count::Patterns;
    const auto space = make_space(std::make_shared<Circuit>(compile(patterns)));
    const auto tally = search::cell_tally(query, *space, 1);
    search::Sweep(*space).advance(INT64_MAX, 1, [&](const search::Hits& hits) {
      tally->add(hits);
      return false;
    });
    EXPECT_EQ(tally->total(), std::to_string(truth.witnesses));
  });
}

TEST_P(EachProperty, TheOtherCompleteEnginesAgree) {
  int turn = 0;
  for_each_query(60, [&](const Query& query, const Truth& truth) {
    ++turn;
    for (const Engine engine : {Engine::Auto, Engine::Sat, Engine::Ceg}) {
      SCOPED_TRACE(testing::Message() << "engine " << static_cast<int>(engine));
      for (const int threads : {1, 3}) {
        const SolveOptions options{.engine = engine,
                                   .threads = threads,
                                   .encoding = static_cast<Encoding>(turn % 5),
                                   .split_layer = (turn + threads) % 3};
        expect_verdict(query, truth, options);
        if (threads == 1) expect_optimum(query, truth, options);
      }
    }
    if (!query.images.empty()) expect_verdict(query, truth, {.salient_first = 0.5});
  });
}

TEST_P(EachProperty, SearchFindsTheSameWitnessEverywhereAndNeverRefutes) {
  for_each_query(40, [](const Query& query, const Truth& truth) {
    const Answer first = solve(query, {Engine::Search});
    ASSERT_EQ(first.verdict, truth.witnesses > 0 ? Verdict::Sat : Verdict::Unknown);
    if (!first.witness) return;
    on_each_target([&](int threads) {
      const Answer again = solve(query, {Engine::Search, threads});
      EXPECT_EQ(again.witness.value_or(Witness{}).points, first.witness->points);
    });
  });
}

TEST_P(EachProperty, KnifeEdgesNeverHideAWitness) {
  const auto check = [](const Query& query, const Truth& truth) {
    for (const Engine engine : {Engine::Enumerate, Engine::Cut, Engine::Sat, Engine::Ceg}) {
      const Answer answer = solve(query, {engine});
      EXPECT_NE(answer.verdict, truth.witnesses > 0 ? Verdict::Unsat : Verdict::Sat);
      // Enumeration bounds many edges instead of trying them, and may leave the query open.
      if (engine != Engine::Enumerate) {
        EXPECT_EQ(answer.verdict == Verdict::Unsat, solve(query).verdict == Verdict::Unsat);
      }
      if (answer.verdict == Verdict::Unknown) {
        EXPECT_TRUE(answer.has_reason(Reason::Kind::RoundingDecides) && answer.candidate);
      }
    }
  };
  for_each_query(30, check, true);
}

TEST_P(EachProperty, EstimatesKeepTheirGuarantee) {
  for_each_query(30, [](Query query, const Truth& truth) {
    if (truth.witnesses == 0) return;
    query.count = Count::Inputs;
    const Answer answer = solve(query, {.engine = Engine::Search, .count_risk = 1e-6});
    const Tally tally = answer.tally.value_or(Tally{.estimate = "0"});
    EXPECT_FALSE(tally.is_exact());
    EXPECT_NEAR(std::stod(tally.estimate), truth.witnesses, 0.1 * truth.witnesses);
  });
}

TEST_P(EachProperty, ListsEachWitnessOnce) {
  for_each_query(25, [](const Query& query, const Truth& truth) {
    if (!query.excluded.empty()) return;
    for (const std::int64_t apart : {1, 2}) {
      constexpr std::int64_t kMost = 12;
      std::vector<Point> listed;
      const Answer last = list_witnesses(query, kMost, apart, {}, [&](const Answer& answer) {
        const Point point = answer.witness.value_or(Witness{}).points.back();
        for (const Point& other : listed) EXPECT_GE(cost_between(query.norm, other, point), apart);
        listed.push_back(point);
      });
      EXPECT_EQ(last.verdict, listed.size() < kMost ? Verdict::Unsat : Verdict::Sat);
      if (apart == 1 && !has_pairs(query)) {
        EXPECT_EQ(listed.size(), std::min(kMost, truth.witnesses));
      }
    }
  });
}

TEST_P(EachProperty, AnInterruptGivesUnknown) {
  Query query = random_query(1, GetParam());
  const Control control({});
  control.stop(StopCause::Interrupt);
  for (const Count count : {Count::No, Count::Inputs}) {
    query.count = count;
    const Answer answer = solve(query);
    EXPECT_EQ(answer.verdict, Verdict::Unknown);
    EXPECT_TRUE(answer.has_reason(Reason::Kind::Interrupted));
    EXPECT_FALSE(answer.tally);
  }
}

// More exclusions than are compiled at once; each is a witness, so each is in the way.
TEST_P(EachProperty, ExcludingWitnessesLeavesExactlyTheOthers) {
  for (int seed = 0; seed < 12; ++seed) {
    Query query = random_query(seed, GetParam());
    query.excluded.clear();
    std::set<Point> listed;
    const Answer last = list_witnesses(query, 40, 1, {}, [&](const Answer& answer) {
      EXPECT_TRUE(replay(query, answer.witness.value_or(Witness{})).holds());
      EXPECT_TRUE(listed.insert(answer.witness.value_or(Witness{}).points.back()).second);
    });
    if (last.verdict != Verdict::Unsat || listed.empty()) continue;
    query.exclusion_cost = 0;
    query.excluded.assign(std::next(listed.begin()), listed.end());
    query.excluded.resize(query.excluded.size() + 20, Point(listed.begin()->size(), -1000));
    const Answer answer = solve(query);
    ASSERT_TRUE(answer.witness) << "seed " << seed;
    EXPECT_EQ(answer.witness.value_or(Witness{}).points.back(), *listed.begin());
  }
}

// Compiling and the engines look at the Control as they work, so the looks measure the work.
TEST(Listing, WorkGrowsWithTheNumberOfWitnesses) {
  const auto looks = [](const Query& query, std::int64_t most) {
    std::int64_t count = 0;
    const Control control({.cancelled = [&] { return ++count < 0; }});
    return list_witnesses(query, most, 1, {}, [](const Answer&) {}).witness ? count : 0;
  };
  std::int64_t few = 0, many = 0;
  for (int seed = 0; seed < 10; ++seed) {
    Query query = random_query(seed, Property::Inversion);
    query.excluded.clear();
    if (const std::int64_t count = looks(query, 64); count > 0) {
      many += count;
      few += looks(query, 8);
    }
  }
  ASSERT_GT(few, 0);
  EXPECT_LT(many, 16 * few);
}

// Wherever the stop falls, neither that run nor its resumption gives a wrong verdict.
TEST_P(EachProperty, AStopAtAnyPointLeavesTheVerdictRight) {
  for (int seed = 0; seed < 2; ++seed) {
    const Query query = random_query(seed, GetParam());
    for (const Engine engine :
         {Engine::Auto, Engine::Enumerate, Engine::Cut, Engine::Sat, Engine::Ceg}) {
      const SolveOptions options{.engine = engine};
      const Verdict expected = solve(query, options).verdict;
      bool was_stopped = true;
      for (int looks = 0; was_stopped; looks += 1 + looks / 3) {
        search::Attempt attempt(query, options);
        std::optional<Answer> answer;
        {
          int left = looks;
          const Control control({.cancelled = [&] { return left-- == 0; }});
          while (!answer && !stopped()) answer = attempt.advance(search::kFirstSlice);
          was_stopped = !answer;
          EXPECT_TRUE(answer || stopped());  // although `cancelled` held only once
        }
        while (!answer) answer = attempt.advance(search::kFirstSlice);
        ASSERT_EQ(answer->verdict, expected) << "seed " << seed << ", after " << looks;
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Solve, EachProperty,
                         testing::Values(Property::Robustness, Property::GlobalRobustness,
                                         Property::Universal, Property::Equivalence,
                                         Property::Inversion));

}  // namespace
}  // namespace bnn::test
