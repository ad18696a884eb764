// Unit propagation on inequalities. Each keeps its slack: the weight that it may still lose.
// Successive questions mostly start with the same assumptions, whose consequences are kept.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "lib/proof/check/inequality.hpp"

namespace bnn::pb {

class SlackPropagator {
 public:
  using Slot = std::uint32_t;
  struct Occurrence {
    std::int64_t coefficient;
    Slot slot;
  };

  // The inequality has one term for each variable.
  Slot attach(Inequality inequality);
  // What it has propagated without assumptions stays, as if those units had been attached.
  void detach(Slot slot);
  const Inequality& at(Slot slot) const { return attached_[slot].inequality; }

  // Whether propagation from the assumptions ends in a conflict. If not, `holds` tells its result.
  bool refutes(std::span<const Literal> assumptions);
  bool refutes(Inequality assumed);
  bool holds(Literal literal) const {
    return literal.code < holds_.size() && holds_[literal.code] != 0;
  }
  // All literals that hold, in the order in which they came to.
  std::span<const Literal> trail() const { return trail_; }
  // Where a literal occurs that is open without assumptions; satisfied inequalities may be missing.
  std::span<const Occurrence> occurrences(Literal literal) const;

 private:
  struct Attached {
    Inequality inequality;
    std::size_t listed = 0;  // the first terms, which alone can still change its slack
    Literal heaviest;        // of those
    std::int64_t second_weight = 0;
  };
  struct Slack {
    std::int64_t left = 0;
    std::int64_t alarm = 0;  // less than this has consequences: the heaviest term's weight
  };
  struct Level {
    std::optional<Literal> assumption;  // none for several
    std::size_t first_on_trail;
  };
  // An inequality that came under assumptions, and may propagate with fewer of them.
  struct Latecomer {
    Slot slot;
    std::size_t level;
  };

  void make_room(Literal literal);
  void set(Literal literal);
  void examine(Slot slot);
  void propagate();
  void backtrack(std::size_t level);

  std::vector<Attached> attached_;
  std::vector<Slack> slacks_;  // they count the trail up to `propagated_`
  std::vector<Slot> free_slots_;
  std::vector<std::vector<Occurrence>> occurrences_{2};  // by literal
  std::vector<std::uint8_t> holds_{1, 0};                // by literal
  std::vector<Literal> trail_;
  std::size_t propagated_ = 0;
  std::vector<Level> levels_;
  std::vector<Latecomer> latecomers_;
  bool conflict_ = false;  // at the last level
};

}  // namespace bnn::pb
