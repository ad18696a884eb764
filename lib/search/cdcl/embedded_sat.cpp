// CaDiCaL on the compiler's clauses. A slice is a number of conflicts.
#include <algorithm>
#include <cadical.hpp>
#include <climits>

#include "lib/sat/clause_feed.hpp"
#include "lib/search/engines.hpp"
#include "lib/search/enumerate/sliced_circuit.hpp"

namespace bnn::search {
namespace {

class StopTerminator : public CaDiCaL::Terminator {
 public:
  explicit StopTerminator(const Stop& stop) : stop_(stop) {}
  bool terminate() override { return stop_(); }

 private:
  const Stop& stop_;
};

class EmbeddedSat : public Decider {
 public:
  EmbeddedSat(std::shared_ptr<const Circuit> circuit, Encoding encoding, std::uint64_t seed)
      : circuit_(std::move(circuit)),
        encoding_(encoding),
        seed_(seed),
        weights_(weight_count(*circuit_)),
        credit_(-kLoadingEffort * weights_) {}

  Finding advance(Effort effort, int /*threads*/, const Stop& stop) override {
    constexpr std::int64_t kFewestConflicts = 100;
    const Effort per_conflict = 5'000 + 3 * weights_;
    credit_ += effort;
    if (credit_ < kFewestConflicts * per_conflict) return {};
    if (!solver_) {
      if (std::optional<Finding> ended = load(stop)) return *ended;
    }
    const auto conflicts = std::min<std::int64_t>(credit_ / per_conflict, INT_MAX);
    credit_ -= conflicts * per_conflict;
    StopTerminator terminator(stop);
    solver_->connect_terminator(&terminator);
    solver_->limit("conflicts", static_cast<int>(conflicts));
    const int status = solver_->solve();
    solver_->disconnect_terminator();
    if (status == 10) {
      return found_by_solver(circuit_, "sat",
                             [&](Var var) { return solver_->val(var.number) > 0; });
    }
    return {.kind = status == 20 ? Finding::Kind::Refuted : Finding::Kind::Open, .source = "sat"};
  }

 private:
  static constexpr Effort kLoadingEffort = 2'000;  // for each weight

  std::optional<Finding> load(const Stop& stop) {
    solver_ = std::make_unique<CaDiCaL::Solver>();
    solver_->set("quiet", 1);
    solver_->set("seed", static_cast<int>(seed_ % 1'000'000'000));
    solver_->reserve(circuit_->variable_count);
    return feed_clauses(*circuit_, encoding_, stop, [&](int lit) { solver_->add(lit); });
  }

  std::shared_ptr<const Circuit> circuit_;
  Encoding encoding_;
  std::uint64_t seed_;
  std::int64_t weights_;
  Effort credit_;
  std::unique_ptr<CaDiCaL::Solver> solver_;
};

}  // namespace

std::unique_ptr<Decider> embedded_sat(std::shared_ptr<const Circuit> circuit, Encoding encoding,
                                      std::uint64_t seed) {
  return std::make_unique<EmbeddedSat>(std::move(circuit), encoding, seed);
}

}  // namespace bnn::search
