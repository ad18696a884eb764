// Proofs that start at the plain translation, on seeded queries of every property.
#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "formats/formula/write_formula.hpp"
#include "formats/proof/check_proof.hpp"
#include "formats/proof/veripb_writer.hpp"
#include "formats/proof/write_proof.hpp"
#include "formats/stream/text.hpp"
#include "lib/compile/compile.hpp"
#include "lib/proof/derive/cnf_derivation.hpp"
#include "lib/proof/derive/cut_proof.hpp"
#include "lib/proof/derive/input_tree.hpp"
#include "lib/proof/derive/link_circuit.hpp"
#include "lib/query/output_comparison.hpp"
#include "lib/query/region.hpp"
#include "lib/search/cut/cut_search.hpp"
#include "tests/formats/proof/pb_texts.hpp"
#include "tests/support/brute_force.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/onnx_chain.hpp"
#include "tests/support/random_assertion.hpp"
#include "tests/support/random_query.hpp"
#include "tests/support/reference_solver.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/seeds.hpp"

namespace bnn::test {
namespace {

// Half of them have knife edges.
Query query_for_proof(int seed) {
  const auto property = static_cast<Property>(seed % 6);
  if (property == Property::Assertions) return random_asserted_query(seed / 6);
  return random_query(seed / 6, property, seed / 6 % 2 == 1);
}

bool has_model(const Circuit& circuit) {
  return ReferenceSolver(circuit, Encoding::Adder).solve().has_value();
}

std::string opb_of(const Query& query) {
  StringSink sink;
  write_network_opb(query, proof::windows_for_proof(query), sink);
  return sink.text;
}

std::string cnf_of(const Circuit& circuit, Encoding encoding = Encoding::Auto) {
  StringSink sink;
  write_formula(circuit, {.encoding = encoding}, sink);
  return sink.text;
}

template <typename Write>
std::string steps_of(Write write) {
  StringSink sink;
  VeriPbWriter writer(sink);
  write(writer);
  writer.flush();
  return sink.text;
}

std::string refutation_of(const Query& query) {
  const LogitWindows windows = proof::windows_for_proof(query);
  return steps_of(
      [&](auto& sink) { EXPECT_TRUE(proof::write_cut_proof(query, windows, sink, {})); });
}

std::string derivation_of(const Query& query, const Circuit& circuit, Encoding encoding) {
  return steps_of(
      [&](auto& sink) { proof::write_cnf_derivation(query, circuit, encoding, {}, sink); });
}

// By branching on each variable in turn.
bool has_plain_solution(const Query& query, const LogitWindows& windows = {}) {
  NoSink nowhere;
  VeriPbWriter writer(nowhere);
  proof::Prover prover(query, windows, writer);
  std::vector<Lit> all;
  for (Var var{1}; var.number <= prover.plain().variables; ++var.number) all.emplace_back(var);
  return !prover.prove({}, all, INT_MAX);
}

TEST(NetworkProofs, TheTranslationAgreesWithBruteForce) {
  for (int seed = 0; seed < seed_count(40); ++seed) {
    for (int property = 0; property < 5; ++property) {
      const Query query = random_query(seed, static_cast<Property>(property));
      if (!compile(query).legend.knife_edge.empty()) continue;
      EXPECT_EQ(has_plain_solution(query), brute_force(query).witnesses > 0)
          << seed << " " << property;
    }
  }
}

TEST(NetworkProofs, TheTranslationKeepsWitnessesAmongKnifeEdgesAndAssertions) {
  int witnessed = 0;
  for (int seed = 0; seed < 6 * seed_count(40); ++seed) {
    const Query query = query_for_proof(seed);
    const bool has_witness = query.traits().asserted
                                 ? has_model(compile(query, {.readings = Readings::Every}))
                                 : brute_force(query).witnesses > 0;
    if (!has_witness) continue;
    EXPECT_TRUE(has_plain_solution(query)) << seed;
    ++witnessed;
  }
  EXPECT_GT(witnessed, seed_count(40));
}

// A runtime's Sigmoid can exceed 1 at the logit 16, and is exactly 1 at 18 and 20.
TEST(NetworkProofs, TheTranslationKeepsWhatASigmoidMayDoNearOne) {
  Query query = real_query(OnnxChain({1, kAssertedInputs})
                               .with("Sub", 1)
                               .binarize()
                               .dense(1, {1, 1}, {18})
                               .then("Sigmoid")
                               .graph());
  query.assertions.formula = comparing({.left = output(0), .offset = 1, .strict = true});
  EXPECT_TRUE(has_model(compile(query)));
  EXPECT_TRUE(has_plain_solution(query));
}

// Where rounding decides whether an output reaches its bound, it does so alike in both copies.
TEST(NetworkProofs, TwoCopiesOfANetworkCompareTheirLogitsAlike) {
  const Graph graph = OnnxChain({1, kAssertedInputs})
                          .with("Sub", 1)
                          .binarize()
                          .dense(1, {1, 1})
                          .batch_norm(0.7F, 0.1F, 0.3F, 1.9F)
                          .graph();
  Query query = real_query(graph);
  const double bound = query.model->network.scores[0].exact[1];
  query.other = query.model;
  query.assertions.formula = {Assertion::Kind::All};
  query.assertions.formula.parts = {
      comparing({.left = output(0), .offset = bound}),
      comparing({.right = output(0, 1), .offset = -bound, .strict = true})};
  query.assertions.spread = {0, 0};
  const Circuit circuit = compile(query);
  ASSERT_FALSE(has_model(circuit));
  EXPECT_EQ(refusal([&] { check_texts(opb_of(query), refutation_of(query)); }), "accepted");
  EXPECT_EQ(refusal([&] {
              check_texts(opb_of(query), derivation_of(query, circuit, Encoding::Auto),
                          cnf_of(circuit));
            }),
            "accepted");
  query.assertions.spread = {1, 0};
  EXPECT_TRUE(has_plain_solution(query));
  // The same edge, where it leaves a witness in some readings.
  query.assertions.spread = {0, 0};
  query.assertions.formula.parts[1] = comparing({.left = output(0, 1), .offset = bound});
  const Circuit open = compile(query);
  ASSERT_FALSE(open.legend.edges.empty());
  EXPECT_TRUE(has_plain_solution(query));
  EXPECT_EQ(refusal([&] {
              check_texts(opb_of(query), derivation_of(query, open, Encoding::Auto), cnf_of(open));
            }),
            "accepted");
}

// Trying all cases hides a gap in a small query, and cannot in a large one.
void expect_derived(const Query& query, int seed) {
  const Circuit compiled = proof::compile_for_proof(query);
  const auto link = [&](proof::ProofSink& sink) {
    proof::Prover prover(query, compiled.legend.windows, sink);
    proof::DefinedCircuit circuit(prover, compiled);
    proof::link_circuit(prover, query, circuit, 0);
  };
  EXPECT_EQ(refusal([&] { steps_of(link); }), "accepted") << query.traits().name << " " << seed;
}

TEST(NetworkProofs, CircuitsAreDerivedWithoutTryingAllCases) {
  const std::vector<Question> questions = further_questions();
  for (int seed = 0; seed < 6 * seed_count(200); ++seed)
    expect_derived(query_for_proof(seed), seed);
  for (int seed = 0; seed < 2 * seed_count(200); ++seed)
    expect_derived(random_query(seed, questions[seed % questions.size()], seed % 2 == 1), seed);
}

TEST(NetworkProofs, EveryRefutedQueryHasOne) {
  int refuted = 0;
  for (int seed = 0; seed < 6 * seed_count(); ++seed) {
    SCOPED_TRACE(seed);
    const Query query = query_for_proof(seed);
    if (has_model(compile(query))) continue;
    EXPECT_EQ(refusal([&] { check_texts(opb_of(query), refutation_of(query)); }), "accepted");
    ++refuted;
  }
  EXPECT_GT(refuted, seed_count());
}

TEST(NetworkProofs, FurtherQuestionsAreTranslatedAndProved) {
  const std::vector<Question> questions = further_questions();
  for (int seed = 0; seed < 2 * seed_count(); ++seed) {
    SCOPED_TRACE(seed);
    const Query query = random_query(seed, questions[seed % questions.size()], seed % 2 == 1);
    const Circuit circuit = compile(query);
    if (!has_model(circuit)) {
      EXPECT_EQ(refusal([&] { check_texts(opb_of(query), refutation_of(query)); }), "accepted");
    } else if (circuit.legend.knife_edge.empty()) {
      EXPECT_TRUE(has_plain_solution(query));
    }
  }
}

std::vector<float> drawn_signs(std::mt19937& random, int count) {
  std::vector<float> signs(count);
  for (float& sign : signs) sign = random() % 2 == 0 ? 1 : -1;
  return signs;
}

// One hidden layer on bits. The outputs' weights are real, or only their signs.
std::shared_ptr<const Model> real_output_model(int seed, float scale, bool has_sigmoid,
                                               bool has_signs = false) {
  constexpr int kBits = 4, kHidden = 20;
  std::mt19937 random(seed);
  const std::vector<float> first = drawn_signs(random, kHidden * kBits);
  std::vector<float> last = drawn_signs(random, 2 * kHidden);
  for (float& weight : last)
    weight *= scale * (has_signs ? 0.25F : 0.01F + static_cast<float>(random() % 9973) / 2e4F);
  OnnxChain chain({1, kBits});
  chain.with("Sub", 0.5F)
      .binarize()
      .dense(kHidden, first)
      .binarize()
      .dense(2, last, {0.3F, -scale});
  if (has_sigmoid) chain.then("Sigmoid");
  return std::make_shared<Model>(lower(chain.graph(), integer_domain(kBits, {0, 1})));
}

// The largest value that `measure` takes of two models' outputs, on any bits.
template <typename Measure>
double largest_of(const Model& first, const Model& second, Measure measure) {
  const auto outputs_at = [](const Model& model, const Point& point) {
    std::vector<double> outputs;
    for (const double logit : logits_at(model, point))
      outputs.push_back(model.graph.head == Head::Sigmoid ? 1 / (1 + std::exp(-logit)) : logit);
    return outputs;
  };
  double largest = -HUGE_VAL;
  Point point(first.graph.input_count);
  for (int bits = 0; bits < 1 << point.size(); ++bits) {
    for (std::size_t i = 0; i < point.size(); ++i) point[i] = bits >> i & 1;
    largest = std::max(largest, measure(outputs_at(first, point), outputs_at(second, point)));
  }
  return largest;
}

// Just inside the largest gap, the translation has a solution whatever the windows are. Past it by
// more than a run, there is a proof.
TEST(NetworkProofs, CompareRealOutputsRunByRun) {
  for (int seed = 0; seed < 5; ++seed) {
    SCOPED_TRACE(seed);
    const bool has_sigmoid = seed % 2 == 0, has_table = seed / 2 == 1, is_one_network = seed == 4;
    Query query{Property::Equivalence, real_output_model(seed, 1, has_sigmoid)};
    ASSERT_TRUE(query.model->network.scores[0].line);
    if (is_one_network) query.property = Property::Assertions;
    if (!is_one_network) query.other = real_output_model(seed, 2.7F, has_sigmoid, has_table);
    const double gap = largest_of(*query.model, model_of(query, 1), [&](auto one, auto two) {
      if (is_one_network) return one[0] - one[1];
      return std::max(std::fabs(one[0] - two[0]), std::fabs(one[1] - two[1]));
    });
    const auto ask_for = [&](double least) {
      if (!is_one_network) query.tolerance = least;
      if (is_one_network)
        query.assertions.formula =
            comparing({.left = output(0), .right = output(1), .offset = least});
    };

    ask_for(gap - 1e-6);
    LogitWindows windows = proof::windows_for_proof(query);
    ASSERT_FALSE(windows.empty());
    EXPECT_TRUE(has_plain_solution(query, windows));
    std::mt19937_64 random(seed);
    for (auto& [name, window] : windows) {
      window.low += static_cast<std::int64_t>(random() % (window.size() + 100));
      window.high = window.low + static_cast<std::int64_t>(random() % 100);
    }
    EXPECT_TRUE(has_plain_solution(query, windows));

    ask_for(gap + 0.03);
    expect_derived(query, seed);
    const std::string opb = opb_of(query);
    EXPECT_EQ(refusal([&] { check_texts(opb, refutation_of(query)); }), "accepted");
    if (!has_table) continue;
    const Circuit circuit = compile(query);
    EXPECT_EQ(refusal([&] {
                check_texts(opb, derivation_of(query, circuit, Encoding::Adder),
                            cnf_of(circuit, Encoding::Adder));
              }),
              "accepted");
    // A compiler that took the wider tolerance for this one would lose the witness.
    ask_for(gap - 1e-6);
    EXPECT_THAT(refusal([&] { derivation_of(query, circuit, Encoding::Auto); }),
                testing::HasSubstr("could not be derived"));
  }
}

// Every neuron is far from its step, and the first class far ahead.
Query flips_in_rows(int rows, int columns, int most_flips) {
  std::vector<float> last(2 * static_cast<std::size_t>(rows), 1);
  std::fill(last.begin() + rows, last.end(), -1);
  const Graph graph =
      OnnxChain({1, columns})
          .with("Sub", 0.5F)
          .binarize()
          .dense(rows, std::vector<float>(static_cast<std::size_t>(rows) * columns, 1))
          .binarize()
          .dense(2, last)
          .graph();
  Query query{Property::Robustness,
              std::make_shared<Model>(lower(graph, integer_domain(columns, {0, 1}),
                                            KnifeEdges::Sums, Signs::Flipping))};
  query.images = {Point(columns, 1)};
  query.labels = {ClassIndex{0}};
  query.budget = 0;
  query.limits.weight_flips = most_flips;
  return query;
}

// Counts the terms that the steps add up, which is what checking them costs.
std::int64_t terms_added_for(const Query& query) {
  struct Counter final : proof::ProofSink {
    void start(const pb::Outline& /*formula*/) override {}
    void name(Var /*variable*/, std::int32_t /*number*/) override {}
    void rup(const pb::Inequality& lemma) override { checker.rup(lemma); }
    void red(const pb::Inequality& lemma, pb::Literal witness) override {
      checker.red(lemma, witness);
    }
    void pol(std::span<const pb::Operation> operations) override {
      for (const auto& [kind, number] : operations)
        terms += kind == pb::Operation::Kind::Push ? std::ssize(checker.at(number).terms) : 1;
      checker.pol(operations);
    }
    void erase(std::span<const pb::Id> ids) override { checker.erase(ids); }
    void contradiction(pb::Id id) override { checker.contradiction(id); }

    pb::Checker checker;
    std::int64_t terms = 0;
  } counter;
  pb::translate(query, {}, counter.checker);
  EXPECT_TRUE(proof::write_cut_proof(query, {}, counter, {}));
  EXPECT_TRUE(counter.checker.refuted());
  return counter.terms;
}

TEST(NetworkProofs, OfFlipsGrowWithTheWeights) {
  for (const int most_flips : {1, 2}) {
    EXPECT_LT(terms_added_for(flips_in_rows(400, 9, most_flips)),
              6 * terms_added_for(flips_in_rows(100, 9, most_flips)));
  }
}

// A compiler that allowed too few flips would lose the witnesses.
TEST(NetworkProofs, OfFlipsHoldOnlyUpToTheLimit) {
  for (const int needed : {2, 3}) {
    const Query safe = flips_in_rows(needed, 9, needed - 1),
                unsafe = flips_in_rows(needed, 9, needed + 1);
    ASSERT_EQ(brute_force(safe).witnesses, 0);
    const std::string opb = opb_of(safe), steps = refutation_of(safe);
    EXPECT_EQ(refusal([&] { check_texts(opb, steps); }), "accepted");
    EXPECT_TRUE(has_plain_solution(unsafe));
    EXPECT_THAT(refusal([&] { check_texts(opb_of(unsafe), steps); }),
                testing::HasSubstr("does not hold"));
    EXPECT_THAT(refusal([&] { derivation_of(unsafe, compile(safe), Encoding::Auto); }),
                testing::HasSubstr("could not be derived"));
  }
}

TEST(NetworkProofs, VeriPbAgreesOnFlips) {
  if (!can_run("veripb")) return;
  const Scratch scratch;
  for (int seed = 0, tried = 0; tried < 8; ++seed) {
    const Query query = random_query(seed, {Property::Robustness, Question::Twist::WeightFlips});
    if (has_model(compile(query))) continue;
    ++tried;
    scratch.write("network.opb", opb_of(query));
    scratch.write("proof.pbp", refutation_of(query));
    EXPECT_EQ(scratch.run("veripb --requireUnsat network.opb proof.pbp").status, 0) << seed;
  }
}

TEST(NetworkProofs, CanBranchOnTheInputsAlone) {
  for (int seed = 0; seed < 6 * seed_count(30); ++seed) {
    const Query query = query_for_proof(seed);
    const Circuit compiled = compile(query);
    bool is_refuted = false;
    const std::string steps = steps_of([&](auto& sink) {
      proof::Prover prover(query, compiled.legend.windows, sink);
      proof::DefinedCircuit circuit(prover, compiled);
      proof::link_circuit(prover, query, circuit);
      proof::TreeSteps tree(prover, circuit);
      is_refuted = proof::refute_by_inputs(compiled, tree);
    });
    EXPECT_EQ(is_refuted, !has_model(compiled)) << seed;
    EXPECT_EQ(refusal([&] { check_texts(opb_of(query), steps); }) == "accepted", is_refuted)
        << seed;
  }
}

TEST(NetworkProofs, DeriveEveryClauseOfTheCnf) {
  for (int seed = 0; seed < 6 * seed_count(25); ++seed) {
    const Query query = query_for_proof(seed);
    const Circuit circuit = compile(query, {.simplify = seed % 7 != 0});
    for (const Encoding encoding : kAllEncodings) {
      if (!proof::can_derive(encoding)) continue;
      const auto check = [&] {
        check_texts(opb_of(query), derivation_of(query, circuit, encoding),
                    cnf_of(circuit, encoding));
      };
      EXPECT_EQ(refusal(check), "accepted") << seed << " " << name_of(encoding);
    }
  }
}

// A query with a witness, and its circuit with a fault that loses every witness.
struct Planted {
  Query query;
  Circuit sound, faulty;
};

// Moves a bound by one, or drops an input, of each gate in turn.
std::optional<Circuit> with_fault(const Circuit& sound, bool drops_input) {
  for (std::size_t block = 0; block < sound.blocks.size(); ++block) {
    const Block& source = sound.blocks[block];
    for (std::size_t i = 0; i < (drops_input ? source.inputs.size() : 2 * source.gates.size());
         ++i) {
      Circuit faulty = sound;
      Block& changed = faulty.blocks[block];
      if (drops_input) changed.inputs[i].scale = 0;
      if (!drops_input) changed.gates[i / 2].bound += i % 2 == 0 ? 1 : -1;
      if (!has_model(faulty)) return faulty;
    }
  }
  return std::nullopt;
}

std::vector<Planted> planted_faults() {
  std::vector<Planted> all;
  for (int seed = 0; all.size() < 12; ++seed) {
    const Query query = random_query(seed, Property::Robustness);
    const Circuit sound = compile(query);
    if (brute_force(query).witnesses == 0) continue;
    if (const auto faulty = with_fault(sound, all.size() % 2 == 0))
      all.push_back({query, sound, *faulty});
  }
  return all;
}

// Takes every step on trust, as a prover with a fault of its own would.
std::string forged(const Planted& planted, const Circuit& defined, bool by_inputs) {
  return steps_of([&](auto& sink) {
    proof::Prover prover(planted.query, {}, sink);
    proof::DefinedCircuit circuit(prover, defined);
    refusal([&] { proof::link_circuit(prover, planted.query, circuit); });
    proof::TreeSteps steps(prover, circuit);
    for (const Lit lit : defined.requirements()) prover.rup({circuit.in_proof(lit)});
    if (by_inputs) {
      EXPECT_TRUE(proof::refute_by_inputs(planted.faulty, steps));
      return;
    }
    search::CutSearch engine(std::make_shared<const Circuit>(planted.faulty), {}, &steps);
    EXPECT_EQ(engine.advance(1000 * search::kMillisecond, 1).kind, search::Finding::Kind::Refuted);
  });
}

TEST(PlantedFaults, InTheCompilerOrEitherTree) {
  for (const Planted& planted : planted_faults()) {
    EXPECT_THAT(refusal([&] { derivation_of(planted.query, planted.faulty, Encoding::Auto); }),
                testing::HasSubstr("could not be derived"));
    for (const Circuit* defined : {&planted.faulty, &planted.sound}) {
      for (const bool by_inputs : {false, true}) {
        EXPECT_THAT(refusal([&] {
                      check_texts(opb_of(planted.query), forged(planted, *defined, by_inputs));
                    }),
                    testing::HasSubstr("does not hold"));
      }
    }
  }
}

TEST(PlantedFaults, InTheEncoder) {
  for (const Planted& planted : planted_faults()) {
    for (const Encoding encoding : {Encoding::Auto, Encoding::Adder}) {
      const std::string steps = derivation_of(planted.query, planted.sound, encoding);
      const std::string cnf = cnf_of(planted.faulty, encoding);
      EXPECT_THAT(refusal([&] { check_texts(opb_of(planted.query), steps, cnf); }),
                  testing::HasSubstr("does not derive this clause"));
    }
  }
}

// Enumeration writes its own LRAT, and with no room for that, the embedded solver does. These two
// and CEG also just give their word, which the cut engine must then prove.
TEST(PlantedFaults, InTheOtherEngines) {
  for (const Planted& planted : planted_faults()) {
    for (const std::int64_t megabytes : {100, 0}) {
      StringSink lrat;
      const std::string cnf = cnf_of(planted.sound);
      EXPECT_NE(refusal([&] {
                  write_proof(planted.faulty, {.most_megabytes = megabytes}, lrat);
                  Scanner formula = Scanner::of_bytes("cnf", cnf);
                  Scanner proof = Scanner::of_bytes("lrat", lrat.text);
                  check_proof(formula, proof);
                }),
                "accepted");
    }
    EXPECT_THAT(refusal([&] { refutation_of(planted.query); }),
                testing::HasSubstr("has a witness"));
  }
}

// Drops a line, or negates a literal, or raises a number.
std::string with_mutation(std::string steps, std::mt19937& random) {
  const std::size_t first = steps.find('\n', steps.find("\nf ") + 1) + 1;
  const std::size_t at = steps.rfind(' ', first + random() % (steps.size() - first)) + 1;
  if (at < first) return steps;
  if (random() % 3 == 0 || std::string_view("~xyz12345678").find(steps[at]) == std::string::npos) {
    const std::size_t start = steps.rfind('\n', at - 1);
    return steps.erase(start, steps.find('\n', at) - start);
  }
  if (steps[at] == '~') return steps.erase(at, 1);
  return steps[at] >= 'x' ? steps.insert(at, "~")
                          : steps.replace(at, 1, 1, static_cast<char>(steps[at] + 1));
}

TEST(NetworkProofs, VeriPbAgrees) {
  if (!can_run("veripb")) return;
  const Scratch scratch;
  const auto accepts = [&](const std::string& steps, const char* option) {
    scratch.write("proof.pbp", steps);
    return scratch.run(fmt::format("veripb {} network.opb proof.pbp", option)).status == 0;
  };
  constexpr int kSample = 15;
  std::mt19937 random(1);
  std::string all;
  int rejected = 0;
  for (int seed = 0, tried = 0; tried < kSample; ++seed) {
    const Query query = query_for_proof(seed);
    if (has_model(compile(query))) continue;
    const std::string opb = opb_of(query), steps = refutation_of(query);
    // The last one must divide, if none has so far.
    const bool lacks_division = (all + steps).find(" d ") == std::string::npos;
    if (steps.find("\npol ") == std::string::npos || (tried + 1 == kSample && lacks_division))
      continue;
    ++tried;
    scratch.write("network.opb", opb);
    EXPECT_TRUE(accepts(steps, "--requireUnsat")) << seed;
    const Encoding encoding =
        std::array{Encoding::Auto, Encoding::Adder, Encoding::Totalizer}[tried % 3];
    EXPECT_TRUE(accepts(derivation_of(query, compile(query), encoding), "--no-requireUnsat"))
        << seed;
    all += steps;
    for (int mutation = 0; mutation < 3; ++mutation) {
      const std::string wrong = with_mutation(steps, random);
      if (refusal([&] { check_texts(opb, wrong); }) == "accepted") continue;
      ++rejected;
      EXPECT_FALSE(accepts(wrong, "--requireUnsat"))
          << seed << refusal([&] { check_texts(opb, wrong); });
    }
  }
  for (const char* rule : {"\nrup ", "\nred ", "\npol ", "\ndel id ", "\nc ", " * ", " + ", " d "})
    EXPECT_NE(all.find(rule), std::string::npos) << rule;
  EXPECT_GT(rejected, 10);
}

}  // namespace
}  // namespace bnn::test
