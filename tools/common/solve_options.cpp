#include "tools/common/solve_options.hpp"

#include <limits>

#include "formats/formula/write_formula.hpp"
#include "formats/spec/option_text.hpp"
#include "lib/base/error.hpp"
#include "lib/query/validate.hpp"
#include "tools/common/external_solver.hpp"
#include "tools/common/threads.hpp"

namespace bnn {

OptionGroup engine_options() {
  return {
      "Engines",
      {{"engine", "NAME", "auto, search, enumerate, cut, sat or ceg (auto)"},
       {"time-limit", "SECONDS", "answer unknown after this long; in a data set, for each image"},
       {"threads", "N", "how many cores to use (all)"},
       {"seed", "N", "for the random choices of search and sampling (0)"},
       {"solver", "COMMAND", "sat: run this solver; the CNF's path replaces {} or is appended"},
       {"encoding", "NAME", "of the clauses: auto, adder, sequential, totalizer or sorter (auto)"},
       {"split", "LAYER", "ceg: the generator holds this many layers of sums (1)"},
       {"salient-first", "FRACTION", "try this most salient fraction of the inputs, then all"},
       {"count-error", "EPSILON", "the relative error of an estimated count (0.1)"},
       {"count-risk", "DELTA", "the chance that an estimate misses that error (0.05)"}}};
}

std::optional<double> read_time_limit(const Arguments& arguments) {
  const std::optional<double> seconds = arguments.number("time-limit", 0, 1e9);
  arguments.refuse("time-limit", seconds == 0,
                   "found 0; give the seconds, or leave it out for no limit");
  return seconds;
}

SolveOptions read_solve_options(const Arguments& arguments, const Query& query) {
  SolveOptions options;
  options.engine = parse_name<Engine>(
      arguments.text("engine").value_or(arguments.has("solver") ? "sat" : "auto"), "--engine");
  arguments.refuse("solver", options.engine != Engine::Sat,
                   "it has no effect without --engine sat");
  arguments.refuse("split", options.engine != Engine::Ceg, "it has no effect without --engine ceg");
  arguments.refuse("count-error", query.count == Count::No, "it has no effect without --count");
  arguments.refuse("count-risk", query.count == Count::No, "it has no effect without --count");

  options.threads = read_threads(arguments);
  options.seed = arguments.integer("seed", 0, std::numeric_limits<std::int64_t>::max()).value_or(0);

  if (const auto name = arguments.text("encoding")) options.encoding = parse_encoding(*name);
  options.split_layer = static_cast<int>(arguments.integer("split", 0, 1000).value_or(1));
  options.salient_first = arguments.number("salient-first", 0, 1);
  check_fraction(options.salient_first, "--salient-first");
  options.count_error = arguments.number("count-error", 1e-4, 0.99).value_or(options.count_error);
  options.count_risk = arguments.number("count-risk", 1e-12, 0.99).value_or(options.count_risk);
  if (const auto command = arguments.text("solver")) {
    options.external_solver = [command = *command,
                               encoding = options.encoding](const Circuit& circuit) {
      return run_external_solver(command, circuit, encoding);
    };
  }
  return options;
}

}  // namespace bnn
