// The goal of each property, judged on ranges of logits and without gates.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lib/network/output_order.hpp"
#include "lib/network/readings.hpp"
#include "lib/query/witness.hpp"

namespace bnn {

// Kleene's three values. AND is the minimum and OR the maximum.
enum class Holds { Never, Maybe, Always };

class LogitJudge {
 public:
  explicit LogitJudge(Ties ties) : ties_(ties) {}

  Holds is(const Model& model, const LogitRanges& logits, ClassIndex chosen, double margin = 0);
  // To the target, or else to any class but `from`.
  Holds moves(const Model& model, const LogitRanges& logits, std::optional<ClassIndex> from,
              std::optional<ClassIndex> target);

  // Both points' logits; they are the same where the query has one evaluation.
  using Pair = std::array<const LogitRanges*, 2>;
  Holds classes_differ(const Query& query, Pair logits);
  Holds class_falls(const Model& model, Pair logits);
  Holds outputs_move(const Query& query, Pair logits);
  // With `outputs`, the comparisons read those and not the logits.
  Holds satisfies(const Query& query, const Witness& witness, Pair logits,
                  const std::vector<Inference>* outputs = nullptr);

  // The last outputs whose order was in doubt.
  const std::string& doubt() const { return doubt_; }

 private:
  Holds leads(const Model& model, const std::array<Range, 2>& values, std::optional<int> left,
              std::optional<int> right, OutputOrder order);
  template <typename IsStrict>
  Holds beats_all(const Model& model, const LogitRanges& logits, ClassIndex winner, double margin,
                  IsStrict is_strict);
  Holds compare_outputs(const Query& query, const Comparison& comparison, Pair logits,
                        bool decides_top_class);

  Ties ties_;
  std::string doubt_;
};

}  // namespace bnn
