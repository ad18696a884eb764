// The experiment of Narodytska et al. (AAAI 2018): their three methods beside two of ours.
#include <set>

#include "lib/base/error.hpp"
#include "tools/bnnbench/commands.hpp"
#include "tools/bnnbench/workers.hpp"

namespace bnn {

namespace {

constexpr double kSalientHalf = 0.5;

std::vector<Contender> paper_contenders(const Arguments& arguments) {
  const std::string sat = arguments.text("solver").value_or("cadical -q");
  const std::string ilp =
      arguments.text("ilp-solver")
          .value_or("scip -q -c \"read {} optimize write solution {out} quit\"");
  return {
      {.name = "paper SAT",
       .command = sat,
       .variant = Variant{{Format::Cnf, Encoding::Sequential}},
       .salient_first = kSalientHalf},
      {.name = "paper ILP",
       .command = ilp,
       .variant = Variant{{Format::Ilp}},
       .salient_first = kSalientHalf},
      {.name = "paper CEG",
       .engine = Engine::Ceg,
       .engine_encoding = Encoding::Sequential,
       .salient_first = kSalientHalf},
      {.name = "bnn2cnf", .command = sat},
      {.name = "bnnsolve"},
  };
}

ExitCode run_paper(const Arguments& given) {
  Arguments arguments = given;
  arguments.options.emplace("threads", std::vector<std::string>{"1"});
  arguments.options["encoding"] = {"auto"};
  const Family family(output_folder(arguments));
  RunPlan plan{.contenders = paper_contenders(arguments), .threads = read_threads(arguments)};
  InstanceOptions options{.compression = ".zst", .keep_all = true};
  options.answer_seconds = arguments.number("time-limit", 0.001, 1e7).value_or(10);
  options.answer_seconds = std::min(options.answer_seconds, 10.0);

  // A shard runs the instances that it made, so shards need not wait for each other.
  const std::vector<std::string> names =
      generate_family(read_series(arguments), arguments, family, options);
  for (const std::string& name : std::set(names.begin(), names.end())) {
    const Row row = family.instances().find(name).value();
    if (cell(row, "property") != "robustness" || cell(row, "format") != "cnf") {
      fail("the experiment decides local robustness; give an --image and --epsilon, and no more");
    }
    plan.instances.push_back(row);
  }
  plan.limits = read_limits(arguments);
  run_family(family, plan);
  if (!arguments.has("shard")) write_file("-", write_report(family, family.folder()));
  return ExitCode::Success;
}

}  // namespace

Command paper_command() {
  OptionGroup options{"Experiment",
                      {{"folder,o", "DIR", "the folder for the family, the results and the report"},
                       per_class_option(),
                       {"solver", "COMMAND", "the SAT solver, as for 'run' (default: cadical -q)"},
                       {"ilp-solver", "COMMAND", "the ILP solver (default: scip)"},
                       {"threads", "N", "runs at a time (default: 1)"},
                       shard_option("queries")}};
  for (const Option& option : limit_options()) options.options.push_back(option);
  return {"paper",
          "(MODEL.onnx [SPEC] | LIST.csv) -o DIR [options]",
          "Repeat the AAAI 2018 experiment: SAT on sequential counters, ILP and CEG, each on the "
          "salient half first, beside our default formula and bnnsolve.",
          1,
          2,
          {options, bench_query_options()},
          run_paper};
}

}  // namespace bnn
