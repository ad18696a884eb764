// A pattern picks one cell of values for each input. A cell is a polynomial whose coefficient c
// says how many of its values cost c, and the pattern's inputs within the budget are the low
// coefficients of the product. That product is the one for home, with the few cells that differ
// divided out and multiplied in. Patterns that swap like cells are weighed together.
#include "lib/search/count/witness_tally.hpp"

#include <algorithm>
#include <atomic>
#include <boost/multiprecision/cpp_int.hpp>
#include <map>
#include <set>

#include "lib/base/control.hpp"
#include "lib/query/region.hpp"
#include "lib/region/series.hpp"

namespace bnn::search {
namespace {

using Big = boost::multiprecision::cpp_int;
using Series = std::vector<Big>;  // cut off past the budget
using Cell = StatesByCost;

// Under L-infinity, or without a budget, every value in reach is free.
std::optional<std::int64_t> spendable(const Query& query) {
  return query.norm == Norm::Infinity ? std::nullopt : query.budget;
}

Cell cell_of(const Query& query, int input, Interval values) {
  if (!spendable(query)) return {{0, values.size()}};
  Cell cell;
  for (InputValue value = values.low; value <= values.high; ++value) {
    ++cell[change_cost(query.norm, value - origin_of(query, input))];
  }
  return cell;
}

class PointTally : public WitnessTally {
 public:
  void add(const Hits& hits) override { count_ += hits.lanes.count(); }
  std::string total() override { return std::to_string(count_); }

 private:
  std::atomic<std::int64_t> count_ = 0;
};

class CellTally : public WitnessTally {
 public:
  CellTally(const Query& query, const Space& space, int threads)
      : space_(space),
        at_home_(spendable(query).value_or(0) + 1),
        axis_of_(space.home_values.size()),
        step_of_(axis_of_.size()),
        workers_(threads) {
    std::vector<Interval> homes(query.model->graph.input_count);
    for (int input = 0; input < homes.size(); ++input) homes[input] = reach_of(query, input);
    for (int axis = 0; axis < space.axis_count(); ++axis) {
      const Choice& choice = space.axes[axis];
      homes[choice.input] = choice.cell(space.home[axis]);
      for (int i = 0; i < choice.variables.size(); ++i) {
        const int number = choice.variables[i].number;
        const std::int64_t step = choice.is_binary() ? choice.bit_weights()[i] : 1;
        axis_of_[number] = axis;
        step_of_[number] = space.home_values[number] != 0 ? -step : step;
      }
      add_swaps(query, choice, cell_of(query, choice.input, homes[choice.input]));
    }
    at_home_[0] = 1;
    for (int input = 0; input < homes.size(); ++input) {
      throw_if_stopped();
      multiply(at_home_, cell_of(query, input, homes[input]));
    }
  }

  void add(const Hits& hits) override {
    Worker& worker = workers_[hits.worker];
    std::vector<std::int64_t> states = space_.home;
    std::vector<Var> flips;
    std::vector<const Swap*> swaps;
    for (int lane = 0; lane < kLanes; ++lane) {
      if (!hits.lanes.has(lane)) continue;
      flips.assign(hits.moved.begin(), hits.moved.end());
      hits.batch.add_flips_in(lane, flips);
      for (const Var var : flips) {
        states[axis_of_[var.number]] += step_of_[var.number];
      }
      swaps.clear();
      for (const Var var : flips) {
        const int axis = axis_of_[var.number];
        if (states[axis] != space_.home[axis]) swaps.push_back(swaps_by_state_[axis][states[axis]]);
        states[axis] = space_.home[axis];
      }
      std::sort(swaps.begin(), swaps.end());
      ++worker.patterns[swaps];
    }
    constexpr std::size_t kMostHeld = 100'000;
    if (worker.patterns.size() > kMostHeld) weigh(worker);
  }

  std::string total() override {
    Big sum = 0;
    for (Worker& worker : workers_) {
      weigh(worker);
      sum += worker.total;
    }
    return sum.str();
  }

 private:
  using Swap = std::pair<Cell, Cell>;  // home, and the cell that takes its place
  struct Worker {
    std::map<std::vector<const Swap*>, std::int64_t> patterns;
    Big total;
  };

  void add_swaps(const Query& query, const Choice& choice, const Cell& home) {
    std::vector<const Swap*>& swaps = swaps_by_state_.emplace_back();
    for (std::int64_t state = 0; state < choice.state_count(); ++state) {
      swaps.push_back(
          &*swaps_.emplace(home, cell_of(query, choice.input, choice.cell(state))).first);
    }
  }

  void weigh(Worker& worker) const {
    int done = 0;
    for (const auto& [swaps, count] : worker.patterns) {
      if (++done % 16 == 0 && stopped()) break;
      Series series = at_home_;
      for (const Swap* swap : swaps) {
        divide(series, swap->first);
        multiply(series, swap->second);
      }
      for (const Big& ways : series) worker.total += ways * count;
    }
    worker.patterns.clear();
  }

  const Space& space_;
  Series at_home_;
  std::vector<int> axis_of_;           // by variable number
  std::vector<std::int64_t> step_of_;  // what flipping the variable adds to the state
  std::set<Swap> swaps_;
  std::vector<std::vector<const Swap*>> swaps_by_state_;  // for each axis
  std::vector<Worker> workers_;
};

}  // namespace

std::unique_ptr<WitnessTally> point_tally() { return std::make_unique<PointTally>(); }

bool counts_by_cells(const Query& query) {
  constexpr std::int64_t kLongestSeries = 1024;
  return query.count == Count::Inputs && !query.traits().asserted && !has_pairs(query) &&
         query.excluded.empty() && !query.limits.patch && query.limits.weight_flips == 0 &&
         spendable(query).value_or(0) < kLongestSeries;
}

std::unique_ptr<WitnessTally> cell_tally(const Query& query, const Space& space, int threads) {
  return std::make_unique<CellTally>(query, space, threads);
}

}  // namespace bnn::search
