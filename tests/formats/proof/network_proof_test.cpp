// Proofs that start at the plain translation, on seeded queries of every property.
#include <gmock/gmock.h>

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
  write_network_opb(query, sink);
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
  return steps_of([&](auto& sink) { EXPECT_TRUE(proof::write_cut_proof(query, sink, {})); });
}

std::string derivation_of(const Query& query, const Circuit& circuit, Encoding encoding) {
  return steps_of(
      [&](auto& sink) { proof::write_cnf_derivation(query, circuit, encoding, {}, sink); });
}

// By branching on each variable in turn.
bool has_plain_solution(const Query& query) {
  NoSink nowhere;
  VeriPbWriter writer(nowhere);
  proof::Prover prover(query, writer);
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
TEST(NetworkProofs, CircuitsAreDerivedWithoutTryingAllCases) {
  const std::vector<Question> questions = further_questions();
  const auto expect_derived = [](const Query& query, int seed) {
    const Circuit compiled = proof::compile_for_proof(query);
    const auto link = [&](proof::ProofSink& sink) {
      proof::Prover prover(query, sink);
      proof::DefinedCircuit circuit(prover, compiled);
      proof::link_circuit(prover, query, circuit, 0);
    };
    EXPECT_EQ(refusal([&] { steps_of(link); }), "accepted") << query.traits().name << " " << seed;
  };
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

TEST(NetworkProofs, CanBranchOnTheInputsAlone) {
  for (int seed = 0; seed < 6 * seed_count(30); ++seed) {
    const Query query = query_for_proof(seed);
    const Circuit compiled = compile(query);
    bool is_refuted = false;
    const std::string steps = steps_of([&](auto& sink) {
      proof::Prover prover(query, sink);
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
    proof::Prover prover(planted.query, sink);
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
