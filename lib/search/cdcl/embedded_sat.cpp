// CaDiCaL on the compiler's clauses. A slice is a number of conflicts.
#include <algorithm>

#include <climits>

#include "lib/circuit/layers.hpp"
#include "lib/search/cdcl/load.hpp"
#include "lib/search/engines.hpp"

namespace bnn::search {
namespace {

class EmbeddedSat : public Decider {
 public:
  EmbeddedSat(std::shared_ptr<const Circuit> circuit, Encoding encoding, std::uint64_t seed)
      : circuit_(std::move(circuit)),
        encoding_(encoding),
        seed_(seed),
        weights_(weight_count(*circuit_)),
        credit_(-kLoadingEffort * weights_) {}

  Finding advance(Effort effort, int /*threads*/) override {
    constexpr std::int64_t kFewestConflicts = 100;
    const Effort per_conflict = 5'000 + 3 * weights_;
    credit_ += effort;
    if (credit_ < kFewestConflicts * per_conflict) return {};
    if (!solver_) {
      solver_ = sat::cadical(circuit_->variable_count, seed_);
      if (auto refusal = load_clauses(*solver_, *circuit_, encoding_)) return *refusal;
    }
    const auto conflicts = std::min<std::int64_t>(credit_ / per_conflict, INT_MAX);
    credit_ -= conflicts * per_conflict;
    const sat::Status status = solver_->solve({}, static_cast<int>(conflicts));
    if (status == sat::Status::Sat)
      return Finding::found("sat", circuit_, solver_->model(circuit_->legend));
    return {.kind = status == sat::Status::Unsat ? Finding::Kind::Refuted : Finding::Kind::Open,
            .source = "sat"};
  }

 private:
  static constexpr Effort kLoadingEffort = 2'000;  // for each weight

  std::shared_ptr<const Circuit> circuit_;
  Encoding encoding_;
  std::uint64_t seed_;
  std::int64_t weights_;
  Effort credit_;
  std::unique_ptr<sat::Solver> solver_;
};

}  // namespace

std::unique_ptr<Decider> embedded_sat(std::shared_ptr<const Circuit> circuit, Encoding encoding,
                                      std::uint64_t seed) {
  return std::make_unique<EmbeddedSat>(std::move(circuit), encoding, seed);
}

}  // namespace bnn::search
