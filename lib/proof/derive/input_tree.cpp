#include "lib/proof/derive/input_tree.hpp"

#include <algorithm>
#include <deque>

#include "lib/base/control.hpp"
#include "lib/circuit/influence.hpp"
#include "lib/search/cut/slacks.hpp"

namespace bnn::proof {
namespace {

class InputTree {
 public:
  InputTree(const Circuit& circuit, search::RefutationLog& log)
      : rows_(search::gate_rows(circuit)),
        tables_(circuit, rows_, std::vector<bool>(rows_.size())),
        log_(log) {
    // To decide on a change spends the budget, and so keeps the lemmas short.
    Assignment origin;
    for (const Choice& choice : circuit.legend.choices) {
      for (int i = 0; i < choice.variables.size(); ++i)
        origin.set(Lit(choice.variables[i]) ^ !choice.holds(choice.state_of(choice.origin), i));
    }
    const PhaseLists by_influence = inputs_by_influence(circuit, {circuit.goal});
    for (const Lit lit : by_influence.front()) order_.push_back(lit ^ origin.holds(lit));
    // The inputs leave open only knife edges, and gates that are propagated in coarse units.
    order_.insert(order_.end(), tables_.edge_values.begin(), tables_.edge_values.end());
    for (const search::GateRow& row : rows_) {
      for (const Gate& gate : row.gates) order_.emplace_back(gate.out);
    }
  }

  bool refute() {
    search::Slacks& root = states_.emplace_back(tables_.start);
    if (std::ranges::all_of(tables_.units, [&](Lit unit) { return assume(root, unit); }))
      return refute_from(0, 1);
    log_.refute({});
    return true;
  }

 private:
  bool assume(search::Slacks& state, Lit lit) {
    return tables_.assume(state, lit, queue_, effort_) &&
           !tables_.has_exact_conflict(state, effort_);
  }

  bool refute_from(std::size_t next, double share) {
    if (states_.size() == decisions_.size() + 1) states_.emplace_back();
    search::Slacks &state = states_[decisions_.size()], &child = states_[decisions_.size() + 1];
    for (; next < order_.size(); ++next) {
      if (tables_.value(state, order_[next])) continue;
      share /= 2;
      decisions_.push_back(order_[next]);
      if (!assume(child = state, order_[next])) {
        close(share);
      } else if (!refute_from(next + 1, share)) {
        return false;
      }
      decisions_.pop_back();
      if (assume(state, ~order_[next])) continue;
      close(share);
      return true;
    }
    return false;
  }

  void close(double share) {
    log_.refute(decisions_);
    done_ += share;
    if (++leaves_ % 4096 == 0) report_progress(done_);
  }

  std::vector<search::GateRow> rows_;
  search::SlackTables tables_;
  search::RefutationLog& log_;
  std::vector<Lit> order_, decisions_;
  std::deque<search::Slacks> states_;  // by the number of decisions
  std::vector<int> queue_;
  search::Effort effort_ = 0;
  std::int64_t leaves_ = 0;
  double done_ = 0;
};

}  // namespace

bool refute_by_inputs(const Circuit& circuit, search::RefutationLog& log) {
  return InputTree(circuit, log).refute();
}

}  // namespace bnn::proof
