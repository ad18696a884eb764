// Answers a query in this process: compiles it, runs the engines, decodes and replays.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "lib/base/control.hpp"
#include "lib/encode/encode.hpp"
#include "lib/query/answer.hpp"
#include "lib/query/query.hpp"
#include "lib/search/decider.hpp"

namespace bnn {

enum class Engine { Auto, Search, Enumerate, Cut, Sat, Ceg };

template <>
inline constexpr Named<Engine> kNames<Engine>[] = {
    {Engine::Auto, "auto"}, {Engine::Search, "search"}, {Engine::Enumerate, "enumerate"},
    {Engine::Cut, "cut"},   {Engine::Sat, "sat"},       {Engine::Ceg, "ceg"}};

struct SolveOptions {
  Engine engine = Engine::Auto;
  int threads = 1;
  std::uint64_t seed = 0;

  Encoding encoding = Encoding::Auto;   // for Sat and Ceg
  int split_layer = 1;                  // Ceg: how many layers of sums the generator holds
  std::optional<double> salient_first;  // tries this most salient fraction of the inputs first
  // Takes the place of the embedded solver under Engine::Sat.
  std::function<search::Finding(const Circuit&)> external_solver;

  // An estimate is within a factor 1 +- count_error of the count, except with chance count_risk.
  double count_error = 0.1;
  double count_risk = 0.05;

  // Under `minimize`: no witness costs less than `lower`, and the best so far costs `upper`.
  std::function<void(std::int64_t lower, std::optional<std::int64_t> upper)> on_bounds;
};

// Decides, minimizes or counts, as the query asks. A stop of the thread's Control gives what is
// known so far. Otherwise the answer depends on the seed but not on the number of threads.
Answer solve(const Query& query, const SolveOptions& options = {});

// Passes on up to `most` witnesses, any two at least `least_cost` apart in the query's norm.
// Returns the last answer: Unsat when no further witness exists.
Answer list_witnesses(Query query, std::int64_t most, std::int64_t least_cost,
                      const SolveOptions& options, const std::function<void(const Answer&)>& found);

}  // namespace bnn
