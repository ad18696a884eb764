// Unit propagation through one stage, for 64 input patterns at once: each literal has a word whose
// bits say in which patterns it holds. One pass forward finds every literal's reason. One pass
// backward keeps the reasons that a conflict needs, and they are the hints.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "lib/proof/produce/cube.hpp"
#include "lib/proof/produce/stages.hpp"

namespace bnn::proof {

using Lanes = std::uint64_t;
inline constexpr int kLanes = 64;

class StageSimulator {
 public:
  explicit StageSimulator(const Stage& stage);

  // At most kLanes patterns, each with a value for every input.
  void run(std::span<const Cube> patterns);
  // For each pattern, the values of the outputs; none where an assertion is false.
  std::vector<std::optional<Cube>> outputs() const;

  struct Explanation {
    Cube inputs;  // the part of the pattern that was needed
    ClauseIds
        hints;  // valid until the next call; they end with the false assertion, or with `then`
  };
  // Some of the outputs that a pattern gives, and the clause that they make false.
  struct Goal {
    const Cube* outputs = nullptr;
    ClauseId then = 0;
  };
  // One goal for each pattern of the last run; it is not read where an assertion is false.
  std::vector<Explanation> explain(std::span<const Goal> goals);

 private:
  Lanes others_false(std::span<const Lit> literals, Lanes lanes) const;
  void need(std::span<const Lit> false_literals, Lanes lanes, ClauseId id);
  std::vector<Cube> gather(const std::vector<Lanes>& words, std::span<const Var> variables) const;

  const Stage& stage_;
  std::vector<Var> inputs_;
  std::size_t count_ = 0;
  std::vector<Lanes> holds_, needed_;  // by literal
  std::vector<Lanes> fired_, failed_;  // by definition, by assertion
  Lanes open_ = 0;                     // where no assertion is false

  std::size_t hints_per_lane_;
  std::unique_ptr<ClauseId[]> hints_;
  std::array<ClauseId*, kLanes> first_hint_{};  // each lane's hints grow downward
};

}  // namespace bnn::proof
