#include "lib/proof/derive/cut_proof.hpp"

#include <algorithm>
#include <memory>

#include "lib/base/control.hpp"
#include "lib/compile/compile.hpp"
#include "lib/proof/derive/link_circuit.hpp"
#include "lib/search/cut/cut_search.hpp"

namespace bnn::proof {

TreeSteps::TreeSteps(Prover& prover, const DefinedCircuit& circuit)
    : prover_(prover), circuit_(circuit) {
  prover.stop_checking();
}

void TreeSteps::combine(std::span<const Term> multiples) {
  Combination sum;
  for (const auto& [lit, factor] : multiples)
    sum.add(circuit_.implied_by(circuit_.in_proof(lit)), factor);
  const Id before = prover_.last_id();
  if (const Id id = prover_.pol(sum); id > before) lemmas_.push_back({id, SIZE_MAX});
}

void TreeSteps::refute(std::span<const Lit> decisions) {
  if (decisions.empty()) return prover_.conclude();
  clause_.clear();
  for (const Lit lit : decisions) clause_.push_back(~circuit_.in_proof(lit));
  const Id id = prover_.rup(clause_);
  spent_.clear();
  for (; !lemmas_.empty() && lemmas_.back().decisions > decisions.size(); lemmas_.pop_back())
    spent_.push_back(lemmas_.back().id);
  std::reverse(spent_.begin(), spent_.end());
  prover_.erase_subsumed(spent_);
  lemmas_.push_back({id, decisions.size()});
}

bool write_cut_proof(const Query& query, ProofSink& sink, std::optional<search::Effort> most) {
  Prover prover(query, sink);
  if (prover.is_refuted()) {
    prover.conclude();
    return true;
  }
  const auto compiled =
      std::make_shared<const Circuit>(compile(query, {.readings = Readings::Some}));
  DefinedCircuit circuit(prover, *compiled);
  link_circuit(prover, query, circuit);
  if (prover.is_refuted()) {
    prover.conclude();
    return true;
  }
  TreeSteps steps(prover, circuit);
  search::CutSearch engine(compiled, {}, &steps);
  constexpr search::Effort kSlice = 20 * search::kMillisecond;
  for (search::Effort spent = 0; !most || spent < *most; spent += kSlice) {
    const search::Finding finding = engine.advance(kSlice, 1);
    if (finding.kind == search::Finding::Kind::Refuted) return true;
    if (finding.kind == search::Finding::Kind::GaveUp) return false;
    if (finding.kind != search::Finding::Kind::Open)
      fail("some reading of the query has a witness, so it has no proof");
    report_progress(finding.progress);
  }
  return false;
}

}  // namespace bnn::proof
