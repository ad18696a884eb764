#include "tools/bnnsolve/solve_command.hpp"

#include <chrono>
#include <cmath>

#include "formats/report/report.hpp"
#include "formats/stream/output.hpp"
#include "formats/stream/text.hpp"
#include "lib/base/error.hpp"
#include "lib/query/region.hpp"
#include "tools/bnnsolve/data_set_run.hpp"
#include "tools/bnnsolve/gates.hpp"
#include "tools/bnnsolve/numbered_witnesses.hpp"
#include "tools/bnnsolve/vnncomp_result.hpp"
#include "tools/common/certificates.hpp"
#include "tools/common/interrupt.hpp"
#include "tools/common/progress.hpp"
#include "tools/common/query_options.hpp"
#include "tools/common/solve_options.hpp"

namespace bnn {
namespace {

void refuse_clashes(const Arguments& arguments, const Query& query, bool is_data_set) {
  const auto refuse = std::bind_front(&Arguments::refuse, &arguments);
  const bool asserted = query.traits().asserted;

  refuse("expect", arguments.has("enumerate"), "it takes one answer; drop it or --enumerate");
  for (const char* option : {"witness", "figure", "enumerate"}) {
    refuse(option, query.count != Count::No,
           "a count has no witness to show; drop this option or --count");
  }
  for (const char* option : {"proof", "archive"}) {
    refuse(option, arguments.has("enumerate"), "it takes one answer; drop it or --enumerate");
  }
  check_certificate_options(arguments, query);
  refuse("proof", is_data_set,
         "it takes one query; choose an image with --index, or use --archive");
  refuse("enumerate", is_data_set, "it takes one query; choose an image with --index");
  refuse("enumerate", asserted, "VNN-LIB inputs are real numbers, which cannot be listed");
  refuse("enumerate", query.limits.weight_flips > 0,
         "it lists different inputs, not different weights; --count counts those");
  refuse("distance", !arguments.has("enumerate"), "it has no effect without --enumerate");
  refuse("distance", !query.excluded.empty(),
         "with --exclude, witnesses keep the --exclude-distance from each other too; drop it");
  refuse("result", !asserted, "it needs a VNN-LIB query");
}

void print_answer(const Arguments& arguments, const LoadedQuery& loaded, const Answer& answer,
                  std::optional<std::int64_t> number = {}) {
  write_file("-", arguments.has("json") ? report_json(loaded, answer, number)
                                        : report_text(loaded, answer));
}

std::int64_t least_cost_apart(const Arguments& arguments, const Query& query) {
  const std::optional<double> distance = arguments.number("distance", 1, 1e9);
  if (!distance) return query.exclusion_cost + 1;
  if (query.norm != Norm::Two) return static_cast<std::int64_t>(std::ceil(*distance));
  // As with epsilon, a distance that was computed as sqrt(2) stands for the cost 2.
  auto cost = static_cast<std::int64_t>(*distance * *distance);
  while (std::sqrt(static_cast<double>(cost)) < *distance) ++cost;
  return cost;
}

ExitCode list_to_files(const Arguments& arguments, const LoadedQuery& loaded,
                       const SolveOptions& options, ProgressBar& progress) {
  const Query& query = loaded.query;
  const std::int64_t most = arguments.integer("enumerate", 1, 1'000'000).value_or(1);
  numbered_witness_paths(arguments, loaded, 1);
  std::int64_t count = 0;
  const auto show = [&](const Answer& answer) {
    write_witness_files(query, answer, numbered_witness_paths(arguments, loaded, ++count));
    progress.clear();
    if (!arguments.has("json")) {
      write_file("-", fmt::format("{}witness:  {}\n", count > 1 ? "\n" : "", count));
    }
    // Later witnesses are only the nearest of those that the earlier ones leave.
    Answer shown = answer;
    if (count > 1) {
      shown.verdict = Verdict::Sat;
      shown.evidence = Evidence::Witness;
      shown.lower_bound.reset();
    }
    print_answer(arguments, loaded, shown, count);
  };
  const Answer last =
      list_witnesses(query, most, least_cost_apart(arguments, query), options, show);
  progress.clear();
  if (count == 0) {
    print_answer(arguments, loaded, last);
    return exit_code(last.verdict);
  }
  if (count < most) {
    fmt::print(
        stderr, "found {} of {} witnesses: {}\n", count, most,
        last.verdict == Verdict::Unsat ? "no other is far enough from these" : note_text(last));
  }
  return ExitCode::Witness;
}

ExitCode solve_one(const Arguments& arguments, const LoadedQuery& loaded, SolveOptions options) {
  const Query& query = loaded.query;
  ProgressBar progress("solving");
  const Control control = progress.follow();
  options.on_bounds = [](std::int64_t lower, std::optional<std::int64_t> upper) {
    fmt::print(stderr, "bounds: {} <= cost{}\n", lower, upper ? fmt::format(" <= {}", *upper) : "");
  };
  if (arguments.has("enumerate")) return list_to_files(arguments, loaded, options, progress);

  const Gates gates(arguments, query);
  const WitnessPaths paths = witness_paths(arguments);
  const std::filesystem::path result_path = arguments.path("result");
  const auto [proof_path, archive_path] = certificate_paths(arguments);
  refuse_overwriting(
      std::vector{paths.witness, paths.figure, result_path, proof_path, archive_path},
      loaded.inputs);
  check_witness_paths(query, paths);
  std::optional<OutputFile> result_file;
  if (!result_path.empty()) result_file.emplace(result_path);

  Answer answer = solve(query, options);
  progress.clear();
  certify(arguments, loaded, answer, options);
  write_witness_files(query, answer, paths);
  if (result_file) {
    const bool timed_out = stop_cause() == StopCause::TimeLimit;
    const Control unlimited({}, nullptr);  // the file of a witness may need the model read again
    result_file->write(vnncomp_result(loaded, answer, timed_out));
    result_file->commit();
  }
  print_answer(arguments, loaded, answer);
  return gates.judge(answer.verdict);
}

// A data set's limit is for each image, and whether a file is one shows only once it is read. The
// grace lets a small model load, so that even the shortest limit gives a whole report.
QuerySet load_in_time(const Arguments& arguments, Control::Options limit) {
  constexpr double kGraceSeconds = 0.5;

  const Description description = describe_query(arguments);
  const bool has_radii = description.epsilon.value_or(std::vector<Radius>()).size() > 1;
  if (limit.seconds) *limit.seconds += kGraceSeconds;
  std::optional<Control> control;
  const auto on_images = [&](std::size_t count) {
    if (count == 1 && !has_radii && !asks_for_rows(arguments)) control.emplace(limit, nullptr);
  };
  if (!description.image || parse_integer(arguments.text("index").value_or(""))) on_images(1);
  return load_queries(arguments.positional.at(0), description, on_images);
}

}  // namespace

OptionGroup answer_options() {
  return {
      "Output",
      {{"witness,o", "WITNESS",
        "write the witness, as PNG, .npy or CSV by its ending; with several, {} takes each number"},
       {"figure", "PNG", "draw original, witness and difference side by side"},
       {"json", "", "print each answer as one line of JSON"},
       {"enumerate", "N", "list up to this many witnesses"},
       {"distance", "D", "the listed witnesses lie at least this far apart in the norm (1)"},
       {"result", "FILE", "write VNN-COMP's result file"}}};
}

ExitCode run_solve(const Arguments& arguments) try {
  const Control::Options limit{.seconds = read_time_limit(arguments)};
  const QuerySet queries = load_in_time(arguments, limit);
  const bool is_data_set = gives_rows(arguments, queries);
  const Control control(is_data_set ? Control::Options{} : limit);
  catch_interrupts();
  const LoadedQuery first = queries.at(0);

  refuse_clashes(arguments, first.query, is_data_set);
  const SolveOptions options = read_solve_options(arguments, first.query);
  return is_data_set ? solve_data_set(arguments, queries, options)
                     : solve_one(arguments, first, options);
} catch (const Stopped&) {
  // Only loading ends this way, so there is no query to report on.
  const bool is_interrupted = stopped();
  const std::string note =
      reason_text({is_interrupted ? Reason::Kind::Interrupted : Reason::Kind::TimeLimit}) +
      " while loading";
  if (const auto result = arguments.text("result")) {
    std::vector<std::filesystem::path> inputs(arguments.positional.begin(),
                                              arguments.positional.end());
    for (const char* option : {"other", "vnnlib"})
      inputs.emplace_back(arguments.text(option).value_or(""));
    refuse_overwriting(std::vector<std::filesystem::path>{*result}, inputs);
    write_file(*result, is_interrupted ? "unknown\n" : "timeout\n");
  }
  write_file(
      "-", arguments.has("json")
               ? fmt::format(R"({{"verdict":"unknown","checked":false,"note":"{}"}}{})", note, '\n')
               : fmt::format("verdict:  unknown\nnote:     {}\n", note));
  const bool is_gated = arguments.has("expect") || arguments.has("min-certified");
  return is_gated ? ExitCode::NotEstablished : ExitCode::Success;
}

}  // namespace bnn
