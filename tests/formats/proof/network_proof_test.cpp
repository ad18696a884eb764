// Proofs that start at the plain translation, on seeded queries of every property.
#include "tests/formats/proof/network_proofs.hpp"

namespace bnn::test {
namespace {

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

TEST(NetworkProofs, AllCircuitsAreDerivedAndNearlyAllWithoutTryingAllCases) {
  const std::vector<Question> questions = further_questions();
  const int seeds = seed_count(200);
  int by_cases = 0;
  for (int seed = 0; seed < 6 * seeds; ++seed)
    by_cases += is_derived_directly(query_for_proof(seed)) ? 0 : 1;
  for (int seed = 0; seed < 2 * seeds; ++seed) {
    const Query query = random_query(seed, questions[seed % questions.size()], seed % 2 == 1);
    by_cases += is_derived_directly(query) ? 0 : 1;
  }
  EXPECT_LE(by_cases, 2 + seeds / 200);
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
