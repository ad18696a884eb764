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
#include "lib/proof/derive/link_circuit.hpp"
#include "lib/search/cut/cut_search.hpp"
#include "tests/formats/proof/pb_texts.hpp"
#include "tests/support/environment.hpp"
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

TEST(NetworkProofs, DeriveEveryClauseOfTheCnf) {
  for (int seed = 0; seed < 6 * seed_count(50); ++seed) {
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

}  // namespace
}  // namespace bnn::test
