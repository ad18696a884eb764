#include <algorithm>
#include <cstdio>

#include "lib/base/control.hpp"
#include "lib/base/error.hpp"
#include "lib/compile/compile.hpp"
#include "tools/bnnbench/commands.hpp"
#include "tools/bnnbench/workers.hpp"

namespace bnn {

namespace {

struct GenerateJob {
  std::function<BenchQuery()> load;
  std::vector<Variant> variants;
  std::vector<std::string> names;  // one for each variant
};

std::vector<GenerateJob> plan_generation(const Arguments& arguments,
                                         const InstanceOptions& options) {
  std::vector<GenerateJob> jobs;
  for (const QuerySeries& series : read_series(arguments)) {
    for (const auto& load : series) jobs.push_back({load});
  }
  for_each_job(jobs.size(), read_threads(arguments), "planning", [&](std::size_t position) {
    GenerateJob& job = jobs[position];
    const BenchQuery query = job.load();
    job.variants =
        read_variants(arguments, query.loaded.query.minimize ? Format::Wcnf : Format::Cnf);
    for (const Variant& variant : job.variants) {
      job.names.push_back(instance_name(query, variant, options));
    }
  });
  return jobs;
}

void generate_job(const GenerateJob& job, const Family& family, const InstanceOptions& options,
                  int threads) {
  const auto is_made = [&](const std::string& name) { return family.has(name, options); };
  if (std::all_of(job.names.begin(), job.names.end(), is_made)) return;
  const BenchQuery query = job.load();
  const Circuit circuit = compile(query.loaded.query);
  Answer answer;
  if (options.answer_seconds > 0) {
    const Control control({.seconds = options.answer_seconds});
    answer = solve(query.loaded.query, {.threads = threads});
  }
  for (std::size_t i = 0; i < job.names.size(); ++i) {
    if (!is_made(job.names[i])) family.add(query, circuit, answer, job.variants[i], options);
  }
}

}  // namespace

std::filesystem::path output_folder(const Arguments& arguments) {
  const auto folder = arguments.text("folder");
  if (!folder) fail("-o is missing; name a folder with -o DIR");
  return *folder;
}

std::vector<std::string> generate_family(const Arguments& arguments, const Family& family,
                                         const InstanceOptions& options) {
  const Shard shard = read_shard(arguments);
  const std::filesystem::path source = arguments.positional.front();
  refuse_overwriting(std::vector{family.folder() / "manifest.csv", family.folder() / "left-out.csv",
                                 family.folder() / "results.csv"},
                     std::vector{source});
  const std::vector<GenerateJob> jobs = plan_generation(arguments, options);
  std::vector<const GenerateJob*> mine;
  std::vector<std::string> all_names, my_names;
  for (std::size_t position = 0; position < jobs.size(); ++position) {
    const std::vector<std::string>& names = jobs[position].names;
    all_names.insert(all_names.end(), names.begin(), names.end());
    if (!shard.contains(position)) continue;
    my_names.insert(my_names.end(), names.begin(), names.end());
    mine.push_back(&jobs[position]);
  }
  const int threads = read_threads(arguments);
  for_each_job(mine.size(), threads, "generating", [&](std::size_t position) {
    generate_job(*mine[position], family, options,
                 std::max(threads / static_cast<int>(mine.size()), 1));
  });
  // Only now: a command that is refused must not leave a plan that can never be met.
  family.instances().plan(all_names);
  family.publish();
  return my_names;
}

Command generate_command() {
  OptionGroup family{"Family",
                     {{"folder,o", "DIR", "the family's folder; it may hold instances already"},
                      per_class_option()}};
  for (const auto& options : {variant_options(), instance_options()}) {
    family.options.insert(family.options.end(), options.begin(), options.end());
  }
  family.options.insert(family.options.end(),
                        {{"keep-all", "", "keep duplicates, and instances that fold to a constant"},
                         {"threads", "N", "queries at a time (default: every core)"},
                         shard_option("queries")});
  return {"generate",
          "(MODEL.onnx [SPEC] | LIST.csv) -o DIR [options]",
          "Write a family of formulas, with their maps and a manifest of known answers.",
          1,
          2,
          {family, bench_query_options()},
          [](const Arguments& arguments) {
            const Family folder(output_folder(arguments));
            generate_family(arguments, folder, read_instance_options(arguments));
            if (const std::string gap = folder.instances().gap(); !gap.empty()) {
              fmt::print(stderr, "note: {} yet\n", gap);
            }
            return ExitCode::Success;
          }};
}

}  // namespace bnn
