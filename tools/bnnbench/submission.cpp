// `bnnbench submission`: a ready family for one competition.
#include "formats/stream/text.hpp"
#include "tools/bnnbench/commands.hpp"
#include "tools/bnnbench/recipe_queries.hpp"

namespace bnn {

namespace {

struct Part {
  const char* recipe;
  Setting dials;
};

struct Submission {
  std::string competition, format;
  std::vector<Part> parts;
};

// docs/benchmarks.md gives the solver times that are known at these sizes.
const std::vector<Submission>& submissions() {
  static const std::vector<Submission> all = {
      {"sat",
       "cnf",
       {{"equivalence", {{"width", "110,120"}, {"depth", "5"}}},
        {"equivalence", {{"width", "80-120:10"}, {"depth", "7"}}},
        {"equivalence", {{"width", "80-100:10"}, {"depth", "9"}}},
        {"preimage", {{"width", "84-102:2"}}}}},
      {"maxsat",
       "wcnf",
       {{"nearest-witness", {{"width", "48-92:4"}}},
        {"nearest-witness", {{"width", "30-72:6"}, {"fan-in", "6"}}}}},
      {"pb",
       "opb",
       {{"nearest-witness", {{"width", "60-240:20"}}},
        {"equivalence", {{"width", "20-60:10"}, {"depth", "2"}}},
        {"preimage", {{"width", "50-90:10"}}}}},
      {"counting", "cnf", {{"preimage-count", {{"width", "26-64:2"}}}}},
  };
  return all;
}

std::vector<std::string> competition_names() {
  std::vector<std::string> names;
  for (const Submission& submission : submissions()) names.push_back(submission.competition);
  return names;
}

ExitCode write_submission(const Arguments& given) {
  const std::string competition = given.choice("competition", competition_names()).value_or("sat");
  const Submission& submission =
      *std::ranges::find(submissions(), competition, &Submission::competition);
  const std::string seed = std::to_string(given.integer("seed", 0, 1LL << 62).value_or(0));
  std::vector<QuerySeries> series;
  for (const Part& part : submission.parts) {
    Arguments flags{.options = {{"seed", {seed}}}};
    for (const auto& [name, list] : part.dials) flags.options[name] = {list};
    std::ranges::move(recipe_series(recipe_named(part.recipe), flags), std::back_inserter(series));
  }
  Arguments arguments = given;
  arguments.options["format"] = {submission.format};
  arguments.options["comments"] = {"true"};
  generate_family(series, arguments, Family(output_folder(arguments)),
                  read_instance_options(arguments));
  return ExitCode::Success;
}

}  // namespace

Command submission_command() {
  OptionGroup options{
      "Submission",
      {{"folder,o", "DIR", "the family's folder"},
       {"competition", "NAME", join(competition_names(), ", ") + " (default: sat)"},
       {"seed", "N", "another seed gives new instances of like hardness (default: 0)"},
       {"threads", "N", "queries at a time (default: every core)"},
       shard_option("queries")}};
  for (const Option& option : instance_options()) options.options.push_back(option);
  return {"submission",
          "-o DIR [options]",
          "Write 20 new instances with known answers and their description, from no input file.",
          0,
          0,
          {options},
          write_submission};
}

}  // namespace bnn
