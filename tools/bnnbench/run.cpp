#include <algorithm>
#include <array>
#include <cstdio>
#include <set>

#include "formats/spec/option_text.hpp"
#include "lib/base/error.hpp"
#include "tools/bnnbench/commands.hpp"
#include "tools/bnnbench/workers.hpp"

namespace bnn {

namespace {

std::vector<Contender> read_contenders(const Arguments& arguments) {
  const std::vector<std::string> commands = arguments.all("solver"), names = arguments.all("name");
  if (!names.empty() && names.size() != commands.size()) {
    fail("--name: found {} names for {} solvers; give one for each, or none", names.size(),
         commands.size());
  }
  std::vector<Contender> contenders;
  for (std::size_t i = 0; i < commands.size(); ++i) {
    contenders.push_back({names.empty() ? commands[i] : names[i], commands[i]});
  }
  for (const std::string& name : arguments.all("engine")) {
    contenders.push_back(
        {"bnnsolve " + lower_case(name), "", parse_name<Engine>(name, "--engine")});
  }
  if (contenders.empty()) fail("--solver is missing; give a command, such as --solver cadical");
  std::set<std::string> seen;
  for (const Contender& contender : contenders) {
    if (!seen.insert(contender.name).second) fail("two solvers are named '{}'", contender.name);
  }
  return contenders;
}

Rows chosen_instances(const Arguments& arguments, const Family& family) {
  Rows instances = family.manifest();
  if (const std::string gap = family.instances().gap(); !gap.empty()) {
    fail("{}; finish 'bnnbench generate' first, or delete that file to do without them", gap);
  }
  const std::vector<std::string> formats = distinct_cells(instances, "format");
  if (instances.empty()) fail("{}: the family has no instances", family.folder().string());
  const auto format = arguments.choice("format", formats);
  if (!format && formats.size() > 1) {
    fail("the family has the formats {}; pick the solvers' with --format", join(formats, ", "));
  }
  return rows_with(instances, "format", format.value_or(formats.front()));
}

void run_one(const Family& family, const Row& instance, const Contender& contender,
             const RunLimits& limits) {
  const std::string key = run_key(instance, contender);
  const Row fresh = result_row(instance, contender, limits, {});
  if (const auto earlier = family.runs().find(key);
      earlier && cell(*earlier, "status") != "error") {
    const auto is_same = [&](const char* name) {
      return cell(*earlier, name) == cell(fresh, name);
    };
    if (std::ranges::all_of(std::array{"command", "clock", "time_limit", "memory_limit"}, is_same))
      return;
  }
  const VariableMap map = read_map(family.folder() / cell(instance, "map"));
  const Attempt attempt = contender.command.empty() || contender.variant
                              ? attempt_query(contender, map.loaded.query, limits)
                              : attempt_instance(contender, family, instance, map, limits);
  family.add_figure(cell(instance, "query"), map.loaded.query, attempt.answer);
  family.runs().put(key, result_row(instance, contender, limits, attempt));
}

void judge_runs(const Family& family, const std::set<std::string>& keys) {
  Rows results = judged_results(family);
  std::erase_if(
      results, [&](const Row& row) { return !keys.contains(run_key(row, {cell(row, "solver")})); });
  std::vector<std::string> counts;
  for (const std::string& status : distinct_cells(results, "status")) {
    counts.push_back(fmt::format("{} {}", rows_with(results, "status", status).size(), status));
  }
  fmt::print(stderr, "{}: {} runs ({})\n", (family.folder() / "results.csv").string(),
             results.size(), join(counts, ", "));
  if (const Rows wrong = rows_with(results, "status", "wrong"); !wrong.empty()) {
    fail("'{}' is wrong on {}: {}", cell(wrong[0], "solver"), cell(wrong[0], "file"),
         cell(wrong[0], "note"));
  }
  if (const Rows errors = rows_with(results, "status", "error"); !errors.empty()) {
    fmt::print(stderr, "note: the first error: {}\n", cell(errors[0], "note"));
  }
}

}  // namespace

void run_family(const Family& family, const RunPlan& plan) {
  std::vector<std::pair<const Row*, const Contender*>> mine;
  std::vector<std::string> all_keys;
  std::set<std::string> my_keys;
  // Solver by solver, so that every shard gets its share of each.
  for (const Contender& contender : plan.contenders) {
    for (const Row& instance : plan.instances) {
      all_keys.push_back(run_key(instance, contender));
      if (!plan.shard.contains(all_keys.size() - 1)) continue;
      mine.emplace_back(&instance, &contender);
      my_keys.insert(all_keys.back());
    }
  }
  try {
    for_each_job(mine.size(), plan.threads, "running", [&](std::size_t job) {
      run_one(family, *mine[job].first, *mine[job].second, plan.limits);
    });
  } catch (const Error&) {
    publish_results(family);
    throw;
  }
  family.runs().plan(all_keys);
  publish_results(family);
  judge_runs(family, my_keys);
}

Command run_solvers_command() {
  OptionGroup options{
      "Runs",
      {solver_option(true),
       {"name", "TEXT", "what the tables call the solver; one for each --solver, in their order",
        true},
       {"engine", "NAME",
        "also run this engine of bnnsolve: auto, search, enumerate, cut, sat or ceg. May be "
        "repeated",
        true},
       {"format", "NAME", "only the instances in this format"},
       {"threads", "N", "runs at a time (default: 1, which disturbs the times least)"},
       shard_option("runs")}};
  for (const Option& option : limit_options()) options.options.push_back(option);
  return {"run",
          "DIR --solver COMMAND [options]",
          "Run solvers on a family and check their answers. The same command resumes.",
          1,
          1,
          {options},
          [](const Arguments& arguments) {
            const Family family(arguments.positional.front());
            run_family(family, {chosen_instances(arguments, family), read_contenders(arguments),
                                read_limits(arguments), read_shard(arguments),
                                arguments.has("threads") ? read_threads(arguments) : 1});
            return ExitCode::Success;
          }};
}

}  // namespace bnn
