#include <cmath>
#include <coin/ClpEventHandler.hpp>
#include <coin/ClpSimplex.hpp>
#include <mutex>

#include "lib/base/control.hpp"
#include "lib/search/cut/relaxation.hpp"

namespace bnn::search {
namespace {

class HeedStop : public ClpEventHandler {
 public:
  int event(Event which) override { return which == endOfIteration && stopped() ? 0 : -1; }
  ClpEventHandler* clone() const override { return new HeedStop(*this); }
};

}  // namespace

// Maximizes a depth, the last column, by which the point is inside every side of every band.
Feasible simplex(const FirstLayer& layer, Relaxation& relaxation, std::span<float> multipliers,
                 Effort& effort) {
  const int columns = static_cast<int>(layer.columns.size());
  std::vector<double> lows(relaxation.lows.begin(), relaxation.lows.begin() + columns);
  std::vector<double> highs(relaxation.highs.begin(), relaxation.highs.begin() + columns);
  std::vector<double> costs(columns);
  lows.push_back(-COIN_DBL_MAX);
  highs.push_back(1);
  costs.push_back(-1);

  std::vector<std::pair<int, float>> sides;  // a row and its sign
  std::vector<double> bounds, weights;
  std::vector<int> indices;
  std::vector<CoinBigIndex> starts{0};
  for (const Relaxation::Band& band : relaxation.bands) {
    multipliers[band.row] = 0;
    for (const float sign : {1.0F, -1.0F}) {
      const float bound = sign > 0 ? band.low : -band.high;
      if (std::isinf(bound)) continue;
      sides.emplace_back(band.row, sign);
      bounds.push_back(bound);
      for (int column = 0; column <= columns; ++column) {
        const float weight = column < columns ? sign * layer.direction(band.row)[column] : -1;
        if (weight == 0) continue;
        indices.push_back(column);
        weights.push_back(weight);
      }
      starts.push_back(static_cast<CoinBigIndex>(weights.size()));
    }
  }
  if (sides.empty()) return Feasible::Yes;
  const int rows = static_cast<int>(sides.size());
  effort += 100'000 + 100 * std::ssize(weights);

  static std::mutex mutex;  // Clp counts its calls in static variables
  const std::lock_guard lock(mutex);
  ClpSimplex solver;
  solver.setLogLevel(0);
  const HeedStop handler;
  solver.passInEventHandler(&handler);
  solver.loadProblem(CoinPackedMatrix(false, columns + 1, rows, starts.back(), weights.data(),
                                      indices.data(), starts.data(), nullptr),
                     lows.data(), highs.data(), costs.data(), bounds.data(), nullptr);
  solver.dual();
  if (!solver.isProvenOptimal()) return Feasible::Unclear;
  std::copy_n(solver.primalColumnSolution(), columns, relaxation.point.begin());
  for (int side = 0; side < rows; ++side) {
    multipliers[sides[side].first] +=
        sides[side].second * static_cast<float>(std::max(solver.dualRowSolution()[side], 0.0));
  }
  return solver.primalColumnSolution()[columns] < 0 ? Feasible::No : Feasible::Yes;
}

}  // namespace bnn::search
