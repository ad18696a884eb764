// What the tests of proofs from the network share.
#pragma once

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

// Half of them have knife edges.
inline Query query_for_proof(int seed) {
  const auto property = static_cast<Property>(seed % 6);
  if (property == Property::Assertions) return random_asserted_query(seed / 6);
  return random_query(seed / 6, property, seed / 6 % 2 == 1);
}

inline bool has_model(const Circuit& circuit) {
  return ReferenceSolver(circuit, Encoding::Adder).solve().has_value();
}

inline std::string opb_of(const Query& query) {
  StringSink sink;
  write_network_opb(query, proof::windows_for_proof(query), sink);
  return sink.text;
}

inline std::string cnf_of(const Circuit& circuit, Encoding encoding = Encoding::Auto) {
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

inline std::string refutation_of(const Query& query) {
  const LogitWindows windows = proof::windows_for_proof(query);
  return steps_of(
      [&](auto& sink) { EXPECT_TRUE(proof::write_cut_proof(query, windows, sink, {})); });
}

inline std::string derivation_of(const Query& query, const Circuit& circuit, Encoding encoding) {
  return steps_of(
      [&](auto& sink) { proof::write_cnf_derivation(query, circuit, encoding, {}, sink); });
}

// By branching on each variable in turn.
inline bool has_plain_solution(const Query& query, const LogitWindows& windows = {}) {
  NoSink nowhere;
  VeriPbWriter writer(nowhere);
  proof::Prover prover(query, windows, writer);
  std::vector<Lit> all;
  for (Var var{1}; var.number <= prover.plain().variables; ++var.number) all.emplace_back(var);
  return !prover.prove({}, all, INT_MAX);
}

// Every circuit must be derived. Trying all cases hides a gap in a small query and cannot in a
// large one, so this tells whether it went without.
inline bool is_derived_directly(const Query& query) {
  const Circuit compiled = proof::compile_for_proof(query);
  const auto link = [&](auto... most_blind_cases) {
    return refusal([&] {
      steps_of([&](proof::ProofSink& sink) {
        proof::Prover prover(query, compiled.legend.windows, sink);
        proof::DefinedCircuit circuit(prover, compiled);
        proof::link_circuit(prover, query, circuit, most_blind_cases...);
      });
    });
  };
  if (link(0) == "accepted") return true;
  EXPECT_EQ(link(), "accepted") << query.traits().name;
  return false;
}

inline std::vector<float> drawn_signs(std::mt19937& random, int count) {
  std::vector<float> signs(count);
  for (float& sign : signs) sign = random() % 2 == 0 ? 1 : -1;
  return signs;
}

}  // namespace bnn::test
