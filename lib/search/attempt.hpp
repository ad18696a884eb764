#pragma once

#include <memory>
#include <optional>
#include <string>

#include "lib/compile/compile.hpp"
#include "lib/search/solve.hpp"

namespace bnn::search {

// The question whether a query has a witness, worked on in slices.
class Attempt {
 public:
  // It only decides, whatever else the query asks for.
  Attempt(Query query, const SolveOptions& options);

  // Nothing while it is open. Unknown means that more effort would not help.
  std::optional<Answer> advance(Effort effort);
  // While it is open: at most an input that rounding may make a witness.
  const Answer& known() const { return known_; }

  // The share of the work towards a refutation that is done.
  double progress() const { return progress_; }

  // The open neurons of each layer, and the progress; nothing before the query is compiled.
  std::optional<Reason> obstacles() const;

 private:
  void start();
  std::optional<Answer> take(Finding finding);
  bool compile_exclusions_near(const Point& point);

  Query query_;
  std::size_t compiled_exclusions_;  // the circuit knows only so many of query_.excluded, the first
  std::optional<Query> cover_;       // takes its place once a grid of real inputs is refuted
  const SolveOptions& options_;
  std::shared_ptr<const Circuit> circuit_;
  std::unique_ptr<Decider> engine_;
  Answer known_;
  double progress_ = 0;
  bool bounds_edges_ = false;  // at first, in place of a variable for each
};

// Slices start short, so that easy queries are answered at once, and grow to about a second.
inline constexpr Effort kFirstSlice = kMillisecond;
inline Effort next_slice(Effort effort) { return std::min(2 * effort, 1024 * kMillisecond); }

// Why the thread was stopped.
Reason stop_reason();

}  // namespace bnn::search
