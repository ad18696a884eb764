// A region as the assignments to its free variables. A proof has to rule out each of those, and
// they can outnumber the points: a binary number may have two for one value.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lib/circuit/circuit.hpp"
#include "lib/region/picks.hpp"

namespace bnn {

// Walks over those within the circuit's budget, from the unchanged input on.
class Settings {
 public:
  // An input with none of the variables stays unchanged. A variable of no input takes both values.
  Settings(const Circuit& circuit, std::span<const Var> variables);

  const Assignment& assignment() const { return assignment_; }
  // False at the end, or at an input with too many settings to list.
  bool next();
  bool has_seen_all() const { return listed_ == inputs_.size(); }

 private:
  using Sides = std::vector<Choice>;  // of one input: two for a pair
  struct List {
    const Sides* input = nullptr;
    std::vector<std::int64_t> settings;  // those that change it; cheapest first
  };

  // Setting 0 leaves the input unchanged.
  void set(const Sides& input, std::int64_t setting);
  std::int64_t cost_of(const Sides& input) const;
  bool list_next_input();

  const Circuit& circuit_;
  std::int64_t budget_;
  std::vector<Sides> inputs_;
  std::size_t listed_ = 0;
  std::vector<List> lists_;
  Picks picks_;
  Assignment assignment_;
};

}  // namespace bnn
