// The plain translation of comparisons between logits.
#pragma once

#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "lib/network/output_order.hpp"
#include "lib/proof/plain/neurons.hpp"

namespace bnn::pb {

class Logits {
 public:
  // The constant 0 has no evaluation.
  struct Name {
    const Evaluation* evaluation = nullptr;
    int logit = 0;
    std::optional<int> number() const {
      return evaluation != nullptr ? std::optional(logit) : std::nullopt;
    }
    auto operator<=>(const Name&) const = default;
  };

  Logits(Formula& formula, const LogitWindows& windows) : formula_(formula), windows_(windows) {}

  // Unless `differ` holds, every evaluation has the logits of the first.
  void compare_alike(const Evaluation& first, Literal differ) {
    first_ = &first;
    differ_ = differ;
  }
  // A variable that may hold where the reading at hand puts the two in this order.
  Literal may_lead(Name left, Name right, OutputOrder order);

 private:
  struct Logit {
    const Score* score = nullptr;
    Sum sum;
    std::optional<int> place;  // in the outline, once it has digits
    Interval window;
    std::map<std::int64_t, Literal> reaches;  // by entry
  };

  Logit& logit_of(Name name);
  const std::vector<Literal>& digits_of(Logit& logit);
  Literal by_tables(Logit& left, Logit& right, OutputOrder order);
  Literal by_sums(Logit& left, Logit& right, OutputOrder order);
  Literal by_runs(Logit& left, Logit& right, OutputOrder order);
  Literal reaches(Logit& logit, std::int64_t entry);

  Formula& formula_;
  const LogitWindows& windows_;
  const Evaluation* first_ = nullptr;
  Literal differ_ = kAlways;
  std::map<Name, Logit> logits_;
  std::map<std::tuple<Name, Name, OutputOrder>, Literal> known_;
};

}  // namespace bnn::pb
