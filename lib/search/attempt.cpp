// Knife edges first go either way, since only that circuit's refutation is a proof. If its model is
// no witness in every reading, the search goes on among the inputs that are.
#include "lib/search/attempt.hpp"

#include <fmt/ranges.h>

#include <map>
#include <set>

#include <algorithm>
#include <map>
#include <utility>

#include "lib/base/control.hpp"
#include "lib/base/error.hpp"
#include "lib/query/conclude.hpp"
#include "lib/query/cover.hpp"
#include "lib/search/cut/cut_search.hpp"
#include "lib/search/engines.hpp"
#include "lib/search/enumerate/sweep.hpp"

namespace bnn::search {
namespace {

class External : public Decider {
 public:
  External(std::shared_ptr<const Circuit> circuit, const SolveOptions& options)
      : circuit_(std::move(circuit)), options_(options) {}

  Finding advance(Effort /*effort*/, int /*threads*/) override {
    Finding finding = options_.external_solver(*circuit_);
    finding.circuit = circuit_;
    return finding;
  }

 private:
  std::shared_ptr<const Circuit> circuit_;
  const SolveOptions& options_;
};

// Search alone would never end on a robust input. It gets time to visit each point of a small
// region many times over, and otherwise the time limit or else a minute.
Effort patience_for(const Space& space) {
  const double most = time_limit() ? 1e18 : 60e9;
  return static_cast<Effort>(std::min(most, 10'000 * point_count(space)));
}

std::unique_ptr<Decider> make_engine(const std::shared_ptr<const Circuit>& circuit,
                                     const Limits& limits, const CircuitSource& with_budget_gates,
                                     const SolveOptions& options) {
  switch (options.engine) {
    case Engine::Search: {
      const std::shared_ptr<const Space> space = make_space(circuit, {}, Sides::Apart);
      return local_search(space, options.seed, patience_for(*space));
    }
    case Engine::Enumerate:
      return enumerator(make_space(circuit, limits));
    case Engine::Cut:
      return std::make_unique<CutSearch>(circuit);
    case Engine::Sat:
      if (options.external_solver) return std::make_unique<External>(circuit, options);
      return embedded_sat(circuit, options.encoding, options.seed);
    case Engine::Ceg:
      return counterexample_guided(circuit, options.encoding, options.split_layer, options.seed);
    case Engine::Auto:
      break;
  }
  return portfolio(circuit, limits, with_budget_gates, options.encoding, options.seed);
}

}  // namespace

Attempt::Attempt(Query query, const SolveOptions& options)
    : query_(std::move(query)), compiled_exclusions_(query_.excluded.size()), options_(options) {
  // Each exclusion is a sum over all inputs, and of many, few are ever in the way. A refutation
  // without the others holds all the more with them.
  constexpr std::size_t kMostEagerExclusions = 16;
  if (compiled_exclusions_ > kMostEagerExclusions && !options.external_solver)
    compiled_exclusions_ = 0;
  query_.minimize = false;
  query_.count = Count::No;
  // Every neuron on summed features has a thin knife edge. As variables they would put a small
  // region out of enumeration's reach.
  bounds_edges_ = options.engine == Engine::Auto &&
                  query_.model->domain.kind == InputDomain::Kind::Steps &&
                  sums_raw_inputs(query_.model->graph);
}

void Attempt::start() {
  const Readings readings = known_.candidate ? Readings::Every : Readings::Some;
  Query relaxed = cover_.value_or(query_);
  relaxed.excluded.resize(compiled_exclusions_);
  const bool has_edge_variables = options_.engine != Engine::Enumerate && !bounds_edges_;
  const auto compiled = [query = std::move(relaxed), readings,
                         edge_variables = has_edge_variables](bool budget_gates) {
    return std::make_shared<const Circuit>(compile(
        query,
        {.readings = readings, .edge_variables = edge_variables, .budget_gates = budget_gates}));
  };
  circuit_ = compiled(options_.engine == Engine::Cut || options_.engine == Engine::Sat ||
                      options_.engine == Engine::Ceg);
  engine_ = make_engine(
      circuit_, query_.limits, [compiled] { return compiled(true); }, options_);
}

std::optional<Answer> Attempt::advance(Effort effort) {
  std::optional<Answer> answer;
  try {
    // A new circuit gets its slice at once, so that enough effort always ends in one call.
    do {
      throw_if_stopped();
      if (!engine_) start();
      answer = take(engine_->advance(effort, options_.threads));
    } while (!answer && !engine_);
  } catch (const Stopped&) {
    invariant(stopped());
  }
  // A stopped engine has skipped work, and must not go on under a later Control.
  if (stopped()) engine_.reset();
  return answer;
}

// False if the point is not excluded. Their number at least doubles, so the restarts are few.
bool Attempt::compile_exclusions_near(const Point& point) {
  const std::span<Point> left = std::span(query_.excluded).subspan(compiled_exclusions_);
  std::multimap<std::int64_t, std::size_t> by_cost;
  for (std::size_t i = 0; i < left.size(); ++i)
    by_cost.emplace(cost_between(query_.norm, left[i], point), i);
  if (left.empty() || by_cost.begin()->first > query_.exclusion_cost) return false;
  std::vector<Point> nearest_first;
  for (const auto& entry : by_cost) nearest_first.push_back(std::move(left[entry.second]));
  std::move(nearest_first.begin(), nearest_first.end(), left.begin());
  compiled_exclusions_ = std::min(2 * compiled_exclusions_ + 1, query_.excluded.size());
  return true;
}

std::optional<Answer> Attempt::take(Finding finding) {
  const bool is_first = !known_.candidate;
  if (finding.kind == Finding::Kind::Open) {
    if (is_first) progress_ = std::max(progress_, finding.progress);
    return std::nullopt;
  }
  const Legend& legend = (finding.circuit ? finding.circuit : circuit_)->legend;
  if (finding.kind == Finding::Kind::Found && compiled_exclusions_ < query_.excluded.size() &&
      compile_exclusions_near(decode(query_, legend, finding.assignment).points.back())) {
    engine_.reset();
    return std::nullopt;
  }
  Outcome outcome{finding.source, finding.evidence, {}, finding.kind == Finding::Kind::Refuted};
  if (cover_ && !outcome.refuted) {
    known_.reasons.push_back(
        {Reason::Kind::Remark,
         "bounds leave room for a witness between its values; try more --grid-levels"});
    return known_;
  }
  if (finding.kind == Finding::Kind::Found) outcome.model = std::move(finding.assignment);
  known_ = conclude(query_, legend, outcome, known_);
  if (finding.kind == Finding::Kind::GaveUp)
    known_.reasons.push_back({Reason::Kind::Remark, finding.note});
  // Bounds are coarser than variables, which may yet refute this candidate.
  if (known_.candidate && std::exchange(bounds_edges_, false)) {
    known_ = {};
    engine_.reset();
    return std::nullopt;
  }
  const bool refuted_grid = is_first && outcome.refuted && known_.has_reason(Reason::Kind::Grid);
  // A cover has far too many points and clauses for the other engines.
  if (refuted_grid && (options_.engine == Engine::Auto || options_.engine == Engine::Cut))
    cover_ = cover_of(query_);
  if (refuted_grid ? !cover_ : !is_first || !known_.candidate) return known_;
  progress_ = 0;
  engine_.reset();
  return std::nullopt;
}

std::optional<Reason> Attempt::obstacles() const {
  if (!circuit_) return std::nullopt;
  std::map<int, std::set<int>> open;  // in the first copy of the network
  for (const NeuronLabel& label : circuit_->legend.neurons) {
    if (label.copy == 0) open[label.layer].insert(label.neuron);
  }
  std::vector<std::string> parts{fmt::format("{} inputs", circuit_->legend.choices.size())};
  for (const auto& [index, neurons] : open) {
    const Layer& layer = (cover_ ? *cover_ : query_).model->network.layers[index];
    if (layer.kind == Layer::Kind::Sum)
      parts.push_back(fmt::format("{} of {} neurons of '{}'", neurons.size(), layer.neurons.size(),
                                  layer.name));
  }
  return Reason{Reason::Kind::Remark,
                fmt::format("open in this region: {}; {:.3g}% of the work is done",
                            fmt::join(parts, ", "), 100 * progress_)};
}

Reason stop_reason() {
  return {stop_cause() == StopCause::TimeLimit ? Reason::Kind::TimeLimit
                                               : Reason::Kind::Interrupted};
}

}  // namespace bnn::search
