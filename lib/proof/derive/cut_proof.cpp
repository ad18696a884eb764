#include "lib/proof/derive/cut_proof.hpp"

#include <algorithm>
#include <memory>

#include "lib/base/control.hpp"
#include "lib/compile/compile.hpp"
#include "lib/proof/derive/input_tree.hpp"
#include "lib/proof/derive/link_circuit.hpp"
#include "lib/region/space.hpp"
#include "lib/search/cut/cut_search.hpp"
#include "lib/search/enumerate/sweep.hpp"

namespace bnn::proof {

namespace {

using FindingKind = search::Finding::Kind;

// A proof by inputs costs some hundred times their enumeration, so past this it is out of reach.
constexpr double kLongestSweep = 30'000.0 * search::kMillisecond;
constexpr double kCutPatience = 10;  // in enumerations

FindingKind run_cut(const std::shared_ptr<const Circuit>& circuit, search::RefutationLog& log,
                    std::optional<search::Effort> most) {
  constexpr search::Effort kSlice = 10 * search::kMillisecond;
  search::CutSearch engine(circuit, {}, &log);
  for (search::Effort spent = 0; !most || spent <= *most; spent += kSlice) {
    const search::Finding finding = engine.advance(kSlice, 1);
    if (finding.kind != FindingKind::Open) return finding.kind;
    report_progress(finding.progress);
  }
  return FindingKind::Open;
}

// The size of the cut engine's tree shows only by trying.
bool suits_input_tree(const std::shared_ptr<const Circuit>& circuit) {
  struct : search::RefutationLog {
    void combine(std::span<const Term> /*multiples*/) override {}
    void remember(std::span<const Lit> /*nogood*/) override {}
    void refute(std::span<const Lit> /*decisions*/) override {}
  } nowhere;
  const double sweep = search::sweep_effort(*make_space(circuit));
  return sweep <= kLongestSweep &&
         run_cut(circuit, nowhere, static_cast<search::Effort>(kCutPatience * sweep)) !=
             FindingKind::Refuted;
}

}  // namespace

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

Id TreeSteps::rule_out(std::span<const Lit> lits) {
  clause_.clear();
  for (const Lit lit : lits) clause_.push_back(~circuit_.in_proof(lit));
  return prover_.rup(clause_);
}

void TreeSteps::refute(std::span<const Lit> decisions) {
  if (decisions.empty()) return prover_.conclude();
  const Id id = rule_out(decisions);
  spent_.clear();
  for (; !lemmas_.empty() && lemmas_.back().decisions > decisions.size(); lemmas_.pop_back())
    spent_.push_back(lemmas_.back().id);
  std::reverse(spent_.begin(), spent_.end());
  prover_.erase_subsumed(spent_);
  lemmas_.push_back({id, decisions.size()});
}

Circuit compile_for_proof(const Query& query) {
  return compile(query, {.readings = Readings::Some, .ranks_classes = false});
}

LogitWindows windows_for_proof(const Query& query) {
  const auto has_lines = [](const Model* model) {
    const auto is_line = [](const Score& score) { return score.line.has_value(); };
    return model != nullptr && std::ranges::any_of(model->network.scores, is_line);
  };
  if (!has_lines(query.model.get()) && !has_lines(query.other.get())) return {};
  return compile_for_proof(query).legend.windows;
}

bool write_cut_proof(const Query& query, const LogitWindows& windows, ProofSink& sink,
                     std::optional<search::Effort> most) {
  Prover prover(query, windows, sink);
  if (prover.is_refuted()) {
    prover.conclude();
    return true;
  }
  const auto compiled = std::make_shared<const Circuit>(compile_for_proof(query));
  DefinedCircuit circuit(prover, *compiled);
  link_circuit(prover, query, circuit);
  if (prover.is_refuted()) {
    prover.conclude();
    return true;
  }
  TreeSteps steps(prover, circuit);
  const bool by_inputs = suits_input_tree(compiled);
  if (by_inputs && refute_by_inputs(*compiled, steps)) return true;
  const FindingKind kind = by_inputs ? FindingKind::Found : run_cut(compiled, steps, most);
  if (kind == FindingKind::Found)
    fail("some reading of the query has a witness, so it has no proof");
  return kind == FindingKind::Refuted;
}

}  // namespace bnn::proof
