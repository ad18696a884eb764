#pragma once

#include <vector>

#include "lib/circuit/mean_field.hpp"
#include "lib/search/local/tracker.hpp"

namespace bnn::search {

// How far a point is from being a witness. Each thread needs its own.
class Loss {
 public:
  // Any loss with a broken constraint is at least this.
  static constexpr float kBroken = 1000;

  explicit Loss(const Wiring& wiring);

  // The ways to reach the goal, nearest first: the classes that may win, say.
  std::vector<Lit> alternatives(const Tracker& tracker);
  // From now on, only this one of them counts as getting nearer.
  void aim_at(Lit alternative) { aim_ = alternative; }

  // 0 exactly for a witness.
  float measure(const Tracker& tracker);
  // The sums and free variables that the loss is made of.
  std::vector<MeanField::Wish> wishes(const Tracker& tracker);
  Effort effort() const { return effort_; }

 private:
  struct Memo {
    float worth = 0;  // 0 until known; negative for a gate that counts its inputs
    float loss = 0;
    std::uint64_t stamp = 0;
  };
  using Ranked = std::pair<float, Lit>;

  float worth_of(Var var);
  std::int64_t missing(const Tracker& tracker, Lit lit) const;
  std::size_t push_cheapest_inputs(const Tracker& tracker, Lit lit);
  float of(const Tracker& tracker, Lit lit);

  const Wiring& wiring_;
  std::vector<Lit> constraints_;
  Lit aim_;
  std::vector<Memo> memos_;  // by variable number
  std::uint64_t stamp_ = 0;
  int depth_ = 0;
  std::vector<Ranked> stack_;
  Effort effort_ = 0;
};

}  // namespace bnn::search
