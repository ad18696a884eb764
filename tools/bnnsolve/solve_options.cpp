#include "tools/bnnsolve/solve_options.hpp"

#include <limits>

#include "formats/formula/write_formula.hpp"
#include "formats/spec/query_settings.hpp"
#include "lib/base/error.hpp"
#include "tools/bnnsolve/external_solver.hpp"
#include "tools/common/threads.hpp"

namespace bnn {
namespace {

void refuse_unless(const Arguments& arguments, const char* option, bool applies,
                   const char* needs) {
  if (arguments.has(option) && !applies) {
    fail("{}: it has no effect without {}", arguments.place(option), needs);
  }
}

Engine read_engine(const Arguments& arguments) {
  const auto chosen = arguments.choice("engine", {"auto", "search", "enumerate", "sat", "ceg"});
  if (chosen) return static_cast<Engine>(*chosen);
  return arguments.has("solver") ? Engine::Sat : Engine::Auto;
}

}  // namespace

OptionGroup engine_options() {
  return {
      "Engines",
      {{"engine", "NAME", "auto, search, enumerate, sat or ceg (auto)"},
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
  if (seconds == 0) {
    fail("{}: found 0; give the seconds, or leave it out for no limit",
         arguments.place("time-limit"));
  }
  return seconds;
}

SolveOptions read_solve_options(const Arguments& arguments, const Query& query) {
  SolveOptions options;
  options.engine = read_engine(arguments);
  refuse_unless(arguments, "solver", options.engine == Engine::Sat, "--engine sat");
  refuse_unless(arguments, "split", options.engine == Engine::Ceg, "--engine ceg");
  refuse_unless(arguments, "count-error", query.count != Count::No, "--count");
  refuse_unless(arguments, "count-risk", query.count != Count::No, "--count");

  options.threads = read_threads(arguments);
  options.seed = arguments.integer("seed", 0, std::numeric_limits<std::int64_t>::max()).value_or(0);

  if (const auto name = arguments.text("encoding")) options.encoding = parse_encoding(*name);
  options.split_layer = static_cast<int>(arguments.integer("split", 0, 1000).value_or(1));
  options.salient_first = read_fraction(arguments, "salient-first");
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
