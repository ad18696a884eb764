// Knife edges are first read as the interpreter does, since only then does a witness replay. If
// that is refuted while an edge is in reach, the circuit with free edges must be refuted too.
#include "lib/search/attempt.hpp"

#include <algorithm>

#include "lib/base/error.hpp"
#include "lib/property/compile.hpp"
#include "lib/search/engines.hpp"
#include "lib/search/sweep.hpp"

namespace bnn::search {
namespace {

class External : public Decider {
 public:
  External(std::shared_ptr<const Circuit> circuit, const SolveOptions& options)
      : circuit_(std::move(circuit)), options_(options) {}

  Finding advance(Effort /*effort*/, int /*threads*/, const Stop& stop) override {
    Finding finding = options_.external_solver(*circuit_, stop);
    finding.circuit = circuit_;
    return finding;
  }

 private:
  std::shared_ptr<const Circuit> circuit_;
  const SolveOptions& options_;
};

// Search alone would never end on a robust input. It gets time to visit each point of a small
// region many times over, and otherwise the time limit or else a minute.
Effort patience_for(const Space& space, const SolveOptions& options) {
  const double most = options.time_limit ? 1e18 : 60e9;
  return static_cast<Effort>(std::min(most, 10'000 * point_count(space)));
}

std::unique_ptr<Decider> make_engine(const std::shared_ptr<const Circuit>& circuit,
                                     const CircuitSource& with_budget_gates,
                                     const SolveOptions& options) {
  switch (options.engine) {
    case Engine::Search: {
      const std::shared_ptr<const Space> space = make_space(circuit, Sides::Apart);
      return local_search(space, options.seed, patience_for(*space, options));
    }
    case Engine::Enumerate:
      return enumerator(make_space(circuit));
    case Engine::Sat:
      if (options.external_solver) return std::make_unique<External>(circuit, options);
      return embedded_sat(circuit, options.encoding, options.seed);
    case Engine::Ceg:
      return counterexample_guided(circuit, options.encoding, options.split_layer, options.seed);
    case Engine::Auto:
      break;
  }
  return portfolio(circuit, with_budget_gates, options.encoding, options.seed);
}

}  // namespace

Attempt::Attempt(Query query, const SolveOptions& options)
    : query_(std::move(query)), options_(options) {
  query_.minimize = false;
  query_.count = Count::No;
  start(true);
}

void Attempt::start(bool exact_edges) {
  exact_edges_ = exact_edges;
  engine_.reset();
  const auto compiled = [query = query_, exact_edges](bool budget_gates) {
    return std::make_shared<const Circuit>(
        compile(query, {.exact_edges = exact_edges, .budget_gates = budget_gates}));
  };
  circuit_ = compiled(options_.engine == Engine::Sat || options_.engine == Engine::Ceg);
  engine_ = make_engine(
      circuit_, [compiled] { return compiled(true); }, options_);
}

std::optional<Answer> Attempt::advance(Effort effort, const Stop& stop) {
  Finding finding = engine_->advance(effort, options_.threads, stop);
  switch (finding.kind) {
    case Finding::Kind::Open:
      if (exact_edges_) progress_ = std::max(progress_, finding.progress);
      return std::nullopt;
    case Finding::Kind::Found:
      return replayed(std::move(finding));
    case Finding::Kind::GaveUp:
      return Answer{.source = finding.source, .note = finding.note};
    case Finding::Kind::Refuted:
      break;
  }
  const Legend& legend = circuit_->legend;
  if (!exact_edges_ || legend.exact_edge.empty() || !legend.incomplete_because.empty()) {
    return refuted(finding);
  }
  progress_ = 0;
  start(false);
  return std::nullopt;
}

Answer Attempt::refuted(const Finding& finding) const {
  const std::string& doubt = circuit_->legend.incomplete_because;
  if (!doubt.empty())
    return {.source = finding.source, .note = "no witness was found, but " + doubt};
  return {.verdict = Verdict::Unsat, .checked = finding.checked, .source = finding.source};
}

Answer Attempt::replayed(Finding finding) const {
  const Circuit& circuit = *finding.circuit;
  Witness witness = decode(query_, circuit.legend, finding.assignment);
  Replay result = replay(query_, witness);
  if (result.holds()) {
    return {Verdict::Sat, true, finding.source, "", std::move(witness), std::move(result)};
  }
  evaluate_gates(circuit, finding.assignment);
  std::optional<std::string> reason = excuse(query_, circuit.legend, finding.assignment);
  // Where a float sum is no function of the integer sum, no exact reading matches the interpreter.
  const std::vector<Lit> required = circuit.requirements();
  const auto holds = [&](Lit lit) { return finding.assignment.holds(lit); };
  if (!reason && !circuit.legend.exact_edge.empty() &&
      std::all_of(required.begin(), required.end(), holds)) {
    reason = fmt::format("the model does not replay, as rounding decides a knife edge such as {}",
                         circuit.legend.exact_edge);
  }
  if (!reason) {
    fail("{} found a model that is no witness ({}); {}", finding.source, result.fault,
         finding.checked ? "this is a bug, please report it" : "check that solver");
  }
  return {.source = finding.source, .note = *reason};
}

std::string stop_reason(const SolveOptions& options) {
  return options.interrupt != nullptr && *options.interrupt ? "interrupted" : "time limit reached";
}

}  // namespace bnn::search
