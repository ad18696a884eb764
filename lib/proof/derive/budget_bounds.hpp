// Neurons of the first layer that cannot cross a step because the budget buys too few changes.
#pragma once

#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "lib/proof/derive/images.hpp"

namespace bnn::proof {

class BudgetBounds {
 public:
  // The inputs have their images, and the query has a budget around one point.
  BudgetBounds(Prover& prover, const Images& images, const Query& query);

  // Proves that `condition` fails, where the inequality that it implies is out of reach.
  bool refute(Id id, Lit condition);

 private:
  struct Input {
    Lit up = kFalse, down = kFalse;  // the cheapest change either way
    Lit changes = kFalse;
    std::int64_t cost = 0;
    std::map<bool, Id> sum_bounds;  // by direction, of an input in binary
  };
  struct Variable {
    int input = 0;
    bool holds_at_origin = false;
    std::int64_t bit_weight = 0;
  };

  void add_input(int index, InputValue origin, InputValue low);
  void count_changes();
  Id shows_change(Lit lit, int input);
  Id bound_sum(int input, bool rises);

  Prover& prover_;
  const Images& images_;
  std::vector<Input> inputs_;
  std::unordered_map<std::int32_t, Variable> variables_;  // by their images
  std::unordered_map<std::uint32_t, Id> gates_;           // of the plain literals
  std::unordered_map<std::uint32_t, Id> change_clauses_;
  std::int64_t most_changes_ = 0;
  std::int64_t next_cost_ = 0;  // of the cheapest change after so many
  std::optional<Id> few_changes_;
};

}  // namespace bnn::proof
