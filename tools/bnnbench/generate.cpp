#include <algorithm>
#include <cstdio>

#include "lib/base/error.hpp"
#include "lib/compile/compile.hpp"
#include "tools/bnnbench/commands.hpp"
#include "tools/bnnbench/recipe_queries.hpp"
#include "tools/bnnbench/workers.hpp"

namespace bnn {

namespace {

struct GenerateJob {
  std::function<BenchQuery()> load;
  std::vector<Variant> variants;
  std::vector<std::string> names;  // one for each variant
};

std::vector<GenerateJob> plan_generation(const std::vector<QuerySeries>& queries,
                                         const Arguments& arguments,
                                         const InstanceOptions& options) {
  std::vector<GenerateJob> jobs;
  for (const QuerySeries& series : queries) {
    for (const auto& load : series) jobs.push_back({load});
  }
  for_each_job(jobs.size(), read_threads(arguments), "planning", [&](std::size_t position) {
    GenerateJob& job = jobs[position];
    const BenchQuery query = job.load();
    job.variants = read_variants(arguments, query.loaded.query);
    for (const Variant& variant : job.variants) {
      job.names.push_back(instance_name(query, variant, options));
    }
  });
  return jobs;
}

void generate_job(const GenerateJob& job, const Family& family, const InstanceOptions& options,
                  int threads) {
  std::vector<Variant> missing;
  for (std::size_t i = 0; i < job.names.size(); ++i) {
    if (!family.has(job.names[i], options)) missing.push_back(job.variants[i]);
  }
  if (missing.empty()) return;
  const BenchQuery query = job.load();
  const Circuit circuit = compile(query.loaded.query);
  const Assessment assessment = assess(query, circuit, options.answer_seconds, threads);
  for (const Variant& variant : missing) family.add(query, circuit, assessment, variant, options);
}

}  // namespace

std::filesystem::path output_folder(const Arguments& arguments) {
  const auto folder = arguments.text("folder");
  if (!folder) fail("-o is missing; name a folder with -o DIR");
  return *folder;
}

std::vector<std::string> generate_family(const std::vector<QuerySeries>& queries,
                                         const Arguments& arguments, const Family& family,
                                         const InstanceOptions& options) {
  const Shard shard = read_shard(arguments);

  refuse_overwriting(
      std::vector{family.folder() / "manifest.csv", family.folder() / "left-out.csv",
                  family.folder() / "results.csv"},
      std::vector<std::filesystem::path>(arguments.positional.begin(), arguments.positional.end()));
  const std::vector<GenerateJob> jobs = plan_generation(queries, arguments, options);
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
          "(MODEL.onnx [SPEC] | LIST.csv | --recipe NAME) -o DIR [options]",
          "Write a family of formulas, with their maps and a manifest of known answers.",
          0,
          2,
          {family, recipe_options(), bench_query_options()},
          [](const Arguments& arguments) {
            arguments.refuse("seed", !arguments.has("recipe"), "it belongs to --recipe");
            const Family folder(output_folder(arguments));
            generate_family(read_series(arguments), arguments, folder,
                            read_instance_options(arguments));
            if (const std::string gap = folder.instances().gap(); !gap.empty()) {
              fmt::print(stderr, "note: {} yet\n", gap);
            }
            return ExitCode::Success;
          }};
}

}  // namespace bnn
