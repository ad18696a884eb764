// Whether the inputs can reach the pattern that a partial assignment gives the first layer.
#pragma once

#include <optional>
#include <vector>

#include "lib/search/cut/relaxation.hpp"

namespace bnn::search {

// Each thread needs its own. look() comes first; the other calls are about its state.
class Reach {
 public:
  Reach(const FirstLayer& layer, const SlackTables& tables, Effort& effort);

  void look(const Slacks& state);

  // The multiples of first-layer literals that show that the pattern is out of reach.
  using Refutation = std::optional<std::vector<Term>>;
  // Quick, and may miss one. The multipliers, one for each row, are a warm start.
  Refutation refute(std::span<float> multipliers);
  Refutation refute_by_simplex();
  // After refute(): the fewest of its strongest multiples, if at most so many, that are out of
  // reach wherever the inputs are.
  Refutation generalize(std::span<const float> multipliers, std::size_t most) const;

  // By lane: the squared share of the way from the point to the box's edge that a literal needs.
  void measure_strains(const Slacks& state, Aligned<float>& strains) const;

  // Moves the point a little way inside the pattern.
  void move_inside(std::span<const float> multipliers);
  // A state for each choice near the point, if they have the pattern.
  std::optional<std::vector<std::int64_t>> round_point() const;
  // An open variable of the column that the pattern pulls on most evenly from both sides.
  std::optional<Lit> open_input(const Slacks& state) const;

 private:
  void look_at_column(const Slacks& state, int index);
  double position_at(int column) const;

  const FirstLayer& layer_;
  const SlackTables& tables_;
  Effort& effort_;
  std::vector<Demand> demands_;
  std::vector<Interval> positions_;
  bool box_is_whole_ = false;
  Relaxation relaxation_;
  std::vector<float> scratch_multipliers_;
};

}  // namespace bnn::search
