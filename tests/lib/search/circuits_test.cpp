// The engines' own evaluators against the plain one, on circuits that span many batches and chunks
// and whose sums outgrow 16 and 32 bits.
#include "lib/base/control.hpp"
#include "lib/region/region_size.hpp"
#include "lib/search/count/witness_tally.hpp"
#include "lib/search/cut/cut_search.hpp"
#include "lib/search/engines.hpp"
#include "lib/search/local/cursor.hpp"
#include "tests/lib/search/simd_targets.hpp"

namespace bnn::search {
namespace {

struct CircuitRecipe {
  int inputs = 0;
  int cuts = 1;  // of each input
  std::vector<int> widths;
  int largest_weight = 1;  // 1 gives only +1 and -1
  std::int64_t largest_scale = 1;
  std::optional<std::int64_t> budget;
};

std::vector<Lit> add_layer(Circuit& circuit, const std::vector<Lit>& lits, int width,
                           const CircuitRecipe& recipe, Random& random) {
  Block& block = circuit.blocks.emplace_back();
  auto weights = std::make_shared<Weights>(Weights{width, static_cast<int>(lits.size())});
  block.weights = weights;
  for (int column = 0; column < lits.size(); ++column) {
    block.inputs.push_back(
        {lits[column] ^ random.chance(0.5), column, 1 + random.below(recipe.largest_scale)});
  }
  std::vector<Lit> outs;
  for (int row = 0; row < width; ++row) {
    std::int64_t total = 0;
    for (const BlockInput& input : block.inputs) {
      const int most = recipe.largest_weight;
      const auto weight = most == 1 ? 2 * random.below(2) - 1 : random.below(2 * most + 1) - most;
      weights->values.push_back(static_cast<std::int16_t>(weight));
      total += weight * input.scale;
    }
    const std::int64_t unit = recipe.largest_weight * recipe.largest_scale / 2 + 1;
    for (int gate = random.chance(0.2) ? 2 : 1; gate > 0; --gate) {
      const Var out{++circuit.variable_count};
      block.gates.push_back({out, row, total / 2 + random.below(4 * unit + 1) - 2 * unit});
      outs.emplace_back(out);
    }
  }
  return outs;
}

std::shared_ptr<Circuit> random_circuit(std::uint64_t seed, const CircuitRecipe& recipe) {
  Random random(seed, 0);
  auto circuit = std::make_shared<Circuit>(Circuit{.norm = Norm::One, .projected = true});
  std::vector<Lit> lits;
  Block price;
  for (int input = 0; input < recipe.inputs; ++input) {
    Choice choice{.input = input, .range = {0, 9}};
    for (std::int64_t cut = 0, mark = 0; cut < recipe.cuts; ++cut) {
      const std::int64_t rise = 1 + random.below(2);
      std::get<Thresholds>(choice.coding).values.push_back(mark += rise);
      lits.emplace_back(choice.variables.emplace_back(Var{++circuit->variable_count}));
      price.inputs.push_back({lits.back(), 0, rise});
    }
    circuit->legend.choices.push_back(choice);
  }
  for (const int width : recipe.widths) lits = add_layer(*circuit, lits, width, recipe, random);
  circuit->goal = lits.front();
  if (recipe.budget) {
    const Var over{++circuit->variable_count};
    price.gates.push_back({over, 0, *recipe.budget + 1});
    circuit->blocks.push_back(price);
    circuit->budget = Budget{*recipe.budget, ~Lit(over)};
  }
  return circuit;
}

bool is_witness(const Circuit& circuit, Assignment& assignment) {
  evaluate_gates(circuit, assignment);
  return assignment.holds(circuit.goal) &&
         (!circuit.budget || assignment.holds(circuit.budget->holds));
}

std::int64_t count_plainly(const Circuit& circuit, Assignment& assignment, int input,
                           std::int64_t left) {
  if (input == circuit.legend.choices.size()) return is_witness(circuit, assignment) ? 1 : 0;
  const Choice& choice = circuit.legend.choices[input];
  std::int64_t count = 0;
  for (int state = 0; state < choice.state_count() && choice.cell(state).low <= left; ++state) {
    for (int i = 0; i < choice.variables.size(); ++i) {
      assignment.set(Lit(choice.variables[i]) ^ (i >= state));
    }
    count += count_plainly(circuit, assignment, input + 1, left - choice.cell(state).low);
  }
  return count;
}

const std::vector<CircuitRecipe> kRecipes = {
    {18, 1, {6, 1}},
    {21, 1, {1}},
    {11, 2, {5, 1}, 3},
    {13, 1, {70, 40, 1}},
    {12, 1, {20, 9, 1}, 4095, 1 << 20},
    {70, 1, {12, 6, 1}, 1, 1, 4},
    {20, 3, {8, 1}, 2, 5, 7},
    {14, 1, {9, 1}, 1, 1, 19},
};

TEST(Circuits, SweepsCountEveryWitnessOnce) {
  for (int index = 0; index < kRecipes.size(); ++index) {
    SCOPED_TRACE(testing::Message() << "recipe " << index);
    const auto circuit = random_circuit(index, kRecipes[index]);
    Assignment assignment;
    const std::int64_t expected =
        count_plainly(*circuit, assignment, 0, kRecipes[index].budget.value_or(1000));
    ASSERT_GT(expected, 0);
    const auto space = make_space(circuit);
    test::on_each_target([&](int threads) {
      Sweep sweep(*space);
      const auto tally = point_tally();
      while (!sweep.done()) {
        sweep.advance(kMillisecond / 8, threads, [&](const Hits& hits) {
          tally->add(hits);
          return false;
        });
      }
      EXPECT_EQ(tally->total(), std::to_string(expected));
      EXPECT_NEAR(sweep.progress(), 1, 1e-9);
    });
  }
}

// Nothing but the space keeps the sweep to the limits here, so its witnesses are the region.
TEST(Circuits, SweepsKeepToThePatchAndTheFlips) {
  for (int seed = 0; seed < 48; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Random random(seed, 3);
    const auto draw = [&](int count) { return static_cast<int>(random.below(count)); };
    const auto circuit = std::make_shared<Circuit>(Circuit{.norm = Norm::One, .projected = true});
    const auto add = [&](Choice choice) {
      for (std::size_t i = 0; i < choice.thresholds().size(); ++i)
        choice.variables.push_back(Var{++circuit->variable_count});
      circuit->legend.choices.push_back(std::move(choice));
    };
    Limits limits{.patch = Patch{1 + draw(3), 1 + draw(3)}, .weight_flips = draw(3)};
    constexpr int kHeight = 9, kWidth = 11;
    for (int input = 0; input < 2 * kHeight * kWidth; ++input) {
      limits.patch->rows.push_back(input / kWidth % kHeight);
      limits.patch->columns.push_back(input % kWidth);
      if (random.chance(0.3))
        add({0,
             input,
             {0, 5},
             draw(6),
             {},
             random.chance(0.8) ? Thresholds{{3}} : Thresholds{{1, 4}}});
    }
    for (int weight = 0; weight < 20 && limits.weight_flips > 0; ++weight)
      add(Choice::of_flip(weight));
    std::optional<std::int64_t> budget;
    if (seed % 2 == 0) circuit->budget = Budget{budget.emplace(3), kTrue};
    if (seed % 6 == 0) limits.patch.reset();

    const auto space = make_space(circuit, limits);
    const auto tally = point_tally();
    Sweep(*space).advance(INT64_MAX, 1, [&](const Hits& hits) {
      tally->add(hits);
      return false;
    });
    const std::string size = region_size(circuit->legend, false, Norm::One, budget, limits);
    EXPECT_EQ(tally->total(), size);
    EXPECT_GE(point_count(*space), std::stod(size));
    EXPECT_TRUE((budget && limits.patch) || point_count(*space) == std::stod(size));
  }
}

Assignment assignment_of(int bits, int variables) {
  Assignment assignment;
  for (int bit = 0; bit < variables; ++bit)
    assignment.set(Lit(Var{bit + 1}) ^ ((bits >> bit & 1) == 0));
  return assignment;
}

Finding run_to_end(Decider& engine, int threads) {
  Finding finding;
  for (Effort effort = kMillisecond; finding.kind == Finding::Kind::Open; effort *= 2) {
    finding = engine.advance(effort, threads);
  }
  return finding;
}

TEST(Circuits, TheCutEngineCountsEveryWitnessOnce) {
  const std::vector<CircuitRecipe> recipes = {{13, 1, {4, 1}},
                                              {16, 1, {1}},
                                              {8, 2, {5, 1}, 3},
                                              {9, 1, {40, 20, 1}},
                                              {10, 1, {5, 9, 1}, 4095, 1 << 20},
                                              {24, 1, {12, 6, 1}, 1, 1, 4},
                                              {10, 3, {8, 1}, 2, 5, 7}};
  for (int index = 0; index < recipes.size(); ++index) {
    SCOPED_TRACE(testing::Message() << "recipe " << index);
    const auto circuit = random_circuit(index, recipes[index]);
    Assignment assignment;
    const std::int64_t expected =
        count_plainly(*circuit, assignment, 0, recipes[index].budget.value_or(1000));
    test::on_each_target([&](int threads) {
      CutSearch search(circuit, Weighing::Once);
      ASSERT_EQ(run_to_end(search, threads).kind, Finding::Kind::Refuted);
      EXPECT_EQ(search.count(), expected);
    });
  }
}

TEST(Circuits, NoInputHasAPatternThatTheCutEngineRemembers) {
  struct : RefutationLog {
    void combine(std::span<const Term> /*multiples*/) override {}
    void remember(std::span<const Lit> lits) override {
      nogoods.emplace_back(lits.begin(), lits.end());
    }
    void refute(std::span<const Lit> /*decisions*/) override {}
    std::vector<std::vector<Lit>> nogoods;
  } log;
  constexpr int kInputs = 10;
  std::size_t remembered = 0;
  for (int seed = 0; seed < 8; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    const auto circuit = random_circuit(seed, {kInputs, 1, {8, 9, 1}});
    // Near the ends of their sums, gates soon exclude each other.
    for (Gate& gate : circuit->blocks.front().gates) gate.bound += gate.row % 2 == 0 ? 2 : -2;
    CutSearch search(circuit, Weighing::Once, &log);
    ASSERT_EQ(run_to_end(search, 1).kind, Finding::Kind::Refuted);
    int witnesses = 0;
    for (int bits = 0; bits < 1 << kInputs; ++bits) {
      Assignment assignment = assignment_of(bits, kInputs);
      witnesses += is_witness(*circuit, assignment) ? 1 : 0;
      for (const std::vector<Lit>& nogood : log.nogoods)
        ASSERT_FALSE(std::ranges::all_of(nogood, [&](Lit lit) { return assignment.holds(lit); }));
    }
    EXPECT_EQ(search.count(), witnesses);
    remembered += std::exchange(log.nogoods, {}).size();
  }
  EXPECT_GT(remembered, 20);
}

// Raw inputs under a pattern of first-layer gates: close calls for the linear program, and patterns
// that only real inputs have.
TEST(Circuits, TheCutEngineReachesExactlyThePatternsOfRawInputs) {
  int reached = 0;
  constexpr int kSeeds = 300, kInputs = 3, kBits = 3;
  for (int seed = 0; seed < kSeeds; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Random random(seed, 2);
    const auto circuit = std::make_shared<Circuit>();
    Block block;
    for (int input = 0; input < kInputs; ++input) {
      Choice choice{.input = input, .range = {0, 7}, .coding = BitWeights{{1, 2, 4}}};
      for (int bit = 0; bit < kBits; ++bit) {
        block.inputs.push_back({Lit(choice.variables.emplace_back(Var{++circuit->variable_count})),
                                input, std::int64_t{1} << bit});
      }
      circuit->legend.choices.push_back(choice);
    }
    const auto weights = std::make_shared<Weights>(Weights{3, kInputs});
    const std::int64_t most = seed % 2 == 0 ? 4 : 2000;
    for (int row = 0; row < weights->rows; ++row) {
      std::int64_t sum = 0;
      for (int input = 0; input < kInputs; ++input) {
        sum +=
            (2 + random.below(4)) * weights->values.emplace_back(random.below(2 * most + 1) - most);
      }
      for (const bool is_low : {true, false}) {
        block.gates.push_back(
            {Var{++circuit->variable_count}, row, sum + (is_low ? 0 : 1 + random.below(2 * most))});
        circuit->constraints.push_back(Lit(block.gates.back().out) ^ !is_low);
      }
    }
    block.weights = weights;
    circuit->blocks = {block};
    const auto has_pattern = [&](Assignment assignment) {
      evaluate_gates(*circuit, assignment);
      return std::ranges::all_of(circuit->constraints,
                                 [&](Lit lit) { return assignment.holds(lit); });
    };
    bool expected = false;
    for (int bits = 0; bits < 1 << (kInputs * kBits); ++bits)
      expected = expected || has_pattern(assignment_of(bits, kInputs * kBits));
    CutSearch search(circuit);
    const Finding finding = run_to_end(search, 1);
    ASSERT_EQ(finding.kind, expected ? Finding::Kind::Found : Finding::Kind::Refuted);
    ASSERT_TRUE(!expected || has_pattern(finding.assignment));
    reached += expected ? 1 : 0;
  }
  EXPECT_GT(reached, kSeeds / 5);
  EXPECT_LT(reached, kSeeds * 4 / 5);
}

TEST(Circuits, ASweepThatLostARoundToAStopIsNeverDone) {
  const auto space = make_space(random_circuit(0, kRecipes[0]));
  Sweep sweep(*space);
  {
    const Control control({});
    sweep.advance(INT64_MAX / 4, 1, [&](const Hits&) {
      control.stop(StopCause::TimeLimit);
      return false;
    });
    ASSERT_TRUE(stopped());
  }
  sweep.advance(INT64_MAX / 4, 1, [](const Hits&) { return false; });
  EXPECT_FALSE(sweep.done());
}

TEST(Circuits, TheCursorKeepsEveryGateRight) {
  for (const CircuitRecipe& recipe : kRecipes) {
    const auto space = make_space(random_circuit(9, recipe));
    const Wiring wiring(*space->circuit);
    test::on_each_target([&](int seed) {
      Cursor cursor(*space, wiring);
      Random random(seed, 0);
      for (int step = 0; step < 60; ++step) {
        for (int axis = random.below(5); axis < recipe.inputs; axis += 1 + random.below(20)) {
          cursor.put(axis, random.below(recipe.cuts + 1));
        }
        cursor.settle();
        if (random.chance(0.4)) cursor.undo();
        Assignment plain = space->assignment_at(cursor.moved());
        evaluate_gates(*space->circuit, plain);
        for (Var var{1}; var.number <= space->circuit->variable_count; ++var.number) {
          ASSERT_EQ(cursor.tracker().holds(Lit(var)), plain.holds(Lit(var)));
        }
      }
    });
  }
}

// The goal becomes that the last layer has the pattern of one random point.
std::shared_ptr<Circuit> needle(std::uint64_t seed, const CircuitRecipe& recipe) {
  auto circuit = random_circuit(seed, recipe);
  Random random(seed, 1);
  Assignment planted;
  for (Var var{1}; var.number <= recipe.inputs; ++var.number) {
    planted.set(Lit(var) ^ random.chance(0.5));
  }
  evaluate_gates(*circuit, planted);
  Block all;
  for (const Gate& gate : circuit->blocks.back().gates) {
    all.inputs.push_back({Lit(gate.out) ^ !planted.holds(Lit(gate.out))});
  }
  all.gates.push_back({Var{++circuit->variable_count}, 0, std::ssize(all.inputs)});
  circuit->goal = Lit(all.gates.front().out);
  circuit->blocks.push_back(all);
  return circuit;
}

std::unique_ptr<Decider> portfolio_on(const std::shared_ptr<const Circuit>& circuit) {
  return portfolio(
      circuit, {}, [=] { return circuit; }, Encoding::Auto, 5);
}

TEST(Circuits, RareWitnessesAreTheSameOnAnyTargetAndThreadCount) {
  const auto small = needle(1, {23, 1, {30, 24}});
  const auto large = needle(2, {90, 1, {40, 20}});
  const std::vector<std::function<std::unique_ptr<Decider>()>> engines = {
      [&] { return enumerator(make_space(small)); }, [&] { return portfolio_on(small); },
      [&] { return std::make_unique<CutSearch>(large); }, [&] { return portfolio_on(large); }};
  for (const auto& make : engines) {
    std::optional<std::vector<std::int64_t>> first;
    test::on_each_target([&](int threads) {
      Finding finding = run_to_end(*make(), threads);
      ASSERT_EQ(finding.kind, Finding::Kind::Found);
      EXPECT_TRUE(is_witness(*finding.circuit, finding.assignment));
      std::vector<std::int64_t> states;
      for (const Choice& choice : finding.circuit->legend.choices) {
        states.push_back(choice.state_in(finding.assignment));
      }
      EXPECT_EQ(states, first.value_or(states));
      first = states;
    });
  }
}

TEST(Circuits, ThePortfolioRefutesPastTheReachOfEnumeration) {
  const auto circuit = random_circuit(3, {90, 1, {4, 1}});
  circuit->constraints.push_back(~circuit->goal);
  for (const int threads : {1, 3}) {
    const Finding finding = run_to_end(*portfolio_on(circuit), threads);
    EXPECT_EQ(finding.kind, Finding::Kind::Refuted);
  }
}

}  // namespace
}  // namespace bnn::search
