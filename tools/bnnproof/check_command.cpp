// bnnproof check: archives, or a bare formula with its proof.
#include "tools/bnnproof/check_command.hpp"

#include <algorithm>
#include <limits>
#include <mutex>
#include <numeric>

#include "formats/archive/check_archive.hpp"
#include "formats/map/json.hpp"
#include "formats/proof/veripb_reader.hpp"
#include "formats/stream/input.hpp"
#include "lib/base/parallel.hpp"
#include "lib/query/names.hpp"
#include "tools/common/interrupt.hpp"
#include "tools/common/progress.hpp"
#include "tools/common/threads.hpp"

namespace bnn {
namespace {

// A pipe can be read only once, so it is not looked at.
bool is_tar_file(const std::string& path) {
  constexpr std::size_t kMagicPlace = 257;
  if (!std::filesystem::is_regular_file(path)) return false;
  Scanner scanner = Scanner::of_file(path);
  const std::string_view start = scanner.ahead(2 * kMagicPlace);
  return start.size() > kMagicPlace && start.substr(kMagicPlace).starts_with("ustar");
}

std::string check_pair(Scanner formula, Scanner proof, const CheckOptions& options) {
  ProgressBar bar("checking the proof");
  const Control control = bar.follow();
  if (options.lrat != nullptr || !proof.ahead(16).starts_with("pseudo-Boolean"))
    return check_proof(formula, proof, options);
  pb::Checker checker;
  VeriPbReader reader(checker);
  reader.read_formula(formula);
  return "cutting planes, " + reader.read_proof(proof);
}

struct Report {
  std::string text, error;
  Json links = Json::array();
  std::optional<CheckedArchive> checked;

  ExitCode exit_code() const {
    if (!checked) return ExitCode::Error;
    return checked->is_established ? ExitCode::Success : ExitCode::NotEstablished;
  }
};

std::string report_line(const std::string& path, const Report& report) {
  Json json{{"archive", path}, {"established", report.exit_code() == ExitCode::Success}};
  if (report.checked) {
    const Manifest& manifest = report.checked->manifest;
    const std::vector<Entry>& entries = manifest.entries;
    json["version"] = manifest.version;
    if (manifest.is_data_set()) {
      json["queries"] = entries.size();
      json["robust"] = std::ranges::count(entries, Verdict::Unsat, &Entry::verdict);
      json["witnesses"] = std::ranges::count_if(entries, &Entry::has_witness);
    } else {
      json["verdict"] = name_of(entries.front().verdict);
      json["cost"] = entries.front().cost;
    }
    if (report.checked->is_established) json["evidence"] = name_of(report.checked->evidence);
    json["trusts_compiler"] = report.checked->trusts_compiler;
    json["claim"] = manifest.claim;
    json["scope"] = manifest.scope;
  }
  json["error"] = unless_empty(report.error);
  json["links"] = report.links;
  return json_text(std::move(json));
}

// Several archives are checked side by side, and reported in their order.
class ArchiveRun {
 public:
  explicit ArchiveRun(const Arguments& arguments)
      : paths_(arguments.positional),
        as_json_(arguments.has("json")),
        limits_{arguments.integer("max-mb", 1, 1'000'000'000).value_or(kDefaultArchiveMegabytes),
                read_threads(arguments), arguments.number("time-limit", 0, 1e9)},
        reports_(paths_.size()),
        shares_(paths_.size()) {}

  ExitCode run() {
    const int side_by_side = std::min<int>(limits_.threads, static_cast<int>(paths_.size()));
    limits_.threads /= side_by_side;
    catch_interrupts();  // as errors, which remove the large temporary files
    first_success(paths_.size(), side_by_side, [&](const Task& task) {
      Report report = check(task.index);
      const std::lock_guard lock(mutex_);
      reports_[task.index] = std::move(report);
      for (; printed_ < paths_.size() && reports_[printed_]; ++printed_) print(printed_);
      return false;
    });
    bar_.clear();
    if (printed_ < paths_.size()) throw Stopped();
    const auto has = [&](ExitCode code) {
      return std::ranges::any_of(reports_, [&](auto& each) { return each->exit_code() == code; });
    };
    if (has(ExitCode::Error)) return ExitCode::Error;
    return has(ExitCode::NotEstablished) ? ExitCode::NotEstablished : ExitCode::Success;
  }

 private:
  Report check(std::size_t index) {
    const Control control({.on_progress = [&](double fraction) {
      const std::lock_guard lock(mutex_);
      shares_[index] = fraction / static_cast<double>(shares_.size());
      bar_.show(std::accumulate(shares_.begin(), shares_.end(), 0.0));
    }});
    Report report;
    const auto hear = [&](std::string_view link, const std::string& finding) {
      report.links.push_back({{"link", link}, {"finding", finding}});
      report.text += fmt::format("{:<9} {}\n", link, finding);
      if (as_json_ || paths_.size() > 1) return;
      bar_.clear();
      write_file("-", std::exchange(report.text, {}));
    };
    try {
      InputFile file(paths_[index]);
      report.checked =
          check_archive([&](std::span<char> buffer) { return file.read(buffer); }, hear, limits_);
    } catch (const Error& error) {
      report.error = error.what();
    }
    report_progress(1);
    return report;
  }

  void print(std::size_t index) {
    const Report& report = reports_[index].value();
    const bool is_alone = paths_.size() == 1;
    bar_.clear();
    if (as_json_) {
      write_file("-", report_line(paths_[index], report));
    } else if (!is_alone) {
      write_file("-", fmt::format("{}archive   {}\n{}", index == 0 ? "" : "\n", paths_[index],
                                  report.text));
    }
    if (!report.error.empty())
      fmt::print(stderr, "bnnproof: {}{}\n", is_alone ? "" : paths_[index] + ": ", report.error);
  }

  const std::vector<std::string>& paths_;
  bool as_json_;
  ArchiveLimits limits_;
  ProgressBar bar_{"checking"};
  std::mutex mutex_;
  std::vector<std::optional<Report>> reports_;
  std::vector<double> shares_;
  std::size_t printed_ = 0;
};

ExitCode run_check(const Arguments& arguments) {
  const std::vector<std::string>& paths = arguments.positional;
  if (paths.size() != 2 || std::ranges::any_of(paths, is_tar_file))
    return ArchiveRun(arguments).run();
  const std::string size = check_cnf_proof(arguments, {});
  write_file("-", arguments.has("json") ? json_text({{"established", true}, {"proof", size}})
                                        : "c " + size + "\ns VERIFIED\n");
  return ExitCode::Success;
}

}  // namespace

std::string check_cnf_proof(const Arguments& arguments, const CheckOptions& options) {
  Scanner formula = Scanner::of_file(arguments.positional[0]);
  return check_pair(std::move(formula), Scanner::of_file(arguments.positional[1]), options);
}

Command check_command() {
  const OptionGroup options{
      "Options",
      {{"json", "", "print one line of JSON for each archive"},
       {"threads", "N", "how many cores to use (all)"},
       {"max-mb", "N",
        fmt::format("refuse an archive that unpacks to more megabytes ({})",
                    kDefaultArchiveMegabytes)},
       {"time-limit", "SECONDS", "for deciding an earlier revision's claim afresh (none)"}}};
  return {"check",
          "ARCHIVE... | FORMULA PROOF",
          "Checks each link of the archives, a DRAT or LRAT proof of a CNF, or a proof.pbp of its "
          "network.opb. Exits with 0 if all holds, 1 if not, and 2 if no link fails but a claim is "
          "NOT ESTABLISHED.",
          1,
          std::numeric_limits<int>::max(),
          {options},
          run_check};
}

}  // namespace bnn
