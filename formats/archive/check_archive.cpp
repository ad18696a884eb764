#include "formats/archive/check_archive.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <map>

#include "formats/archive/check_claim.hpp"
#include "formats/archive/check_evidence.hpp"
#include "formats/report/report.hpp"
#include "formats/stream/input.hpp"
#include "formats/stream/text.hpp"
#include "lib/base/control.hpp"
#include "lib/base/parallel.hpp"
#include "lib/compile/compile.hpp"
#include "lib/query/conclude.hpp"
#include "lib/query/names.hpp"
#include "lib/search/solve.hpp"

namespace bnn {
namespace {

constexpr std::uint64_t kLargestNote = 1 << 27;  // the sums, the manifest and the README
constexpr std::size_t kHashDigits = 64;

using Hashes = std::map<std::string, std::string>;

Hashes parse_sums(std::string_view text) {
  Hashes hashes;
  while (!text.empty()) {
    const std::size_t end = text.find('\n');
    const std::string_view line = text.substr(0, end);
    if (end == std::string_view::npos || line.find("  ") != kHashDigits) {
      fail("{} has a damaged line, {}", member::kSums, quote(line));
    }
    std::string_view name = line.substr(kHashDigits + 2);
    if (name.starts_with("./")) name.remove_prefix(2);
    if (!hashes.emplace(name, line.substr(0, kHashDigits)).second) {
      fail("{} lists {} twice", member::kSums, quote(name));
    }
    text.remove_prefix(end + 1);
  }
  return hashes;
}

// Gives the check's finding, or fails with the link's name.
template <typename Check>
std::string follow_link(const Members& members, std::string_view name, Check check) try {
  return check();
} catch (const Error& error) {
  // Members are known to the user by their own names.
  std::string message = error.what();
  const std::string prefix = members.folder().string() + "/";
  for (std::size_t at = 0; (at = message.find(prefix)) != std::string::npos;)
    message.erase(at, prefix.size());
  fail("the link '{}' fails: {}", name, message);
}

// What all queries of an archive share.
struct Unpacked {
  Members members;
  Hashes hashes;
  Manifest manifest;
};

// The links from one stored query to its verdict.
class EntryChecker {
 public:
  EntryChecker(const Unpacked& archive, const Entry& entry, const LoadedQuery& spec,
               const ArchiveLimits& limits, LinkReport report)
      : archive_(archive),
        entry_(entry),
        spec_(spec),
        limits_(limits),
        report_(std::move(report)),
        evidence_(archive.members, entry, spec) {}

  void check() {
    if (entry_.has_proof()) check_refutation();
    if (entry_.has_witness()) link("witness", [&] { return check_witness(); });
    if (!is_derived && entry_.verdict != Verdict::Unknown)
      link("afresh", [&] { return decide_afresh(spec_.query, Verdict::Unsat); });
  }

  bool is_derived = true;  // the refuted formula, from the stored query
  bool trusts_compiler = false;
  std::string open;  // why the claim is neither established nor false
  std::optional<Reason> gap;

 private:
  template <typename Check>
  void link(std::string_view name, Check check) {
    const bool was_closed = open.empty();
    const std::string finding = follow_link(archive_.members, name, [&] {
      try {
        return check();
      } catch (const Error& error) {
        if (entry_.folder.empty()) throw;
        fail("for image {}, {}", entry_.indices.front(), error.what());
      }
    });
    report_(name, was_closed && !open.empty() ? "open: " + open : "ok: " + finding);
  }

  void check_refutation() {
    const bool has_formula = evidence_.has(member::kFormula);
    const bool has_steps = evidence_.has(member::kSteps) || evidence_.has(member::kNetwork);
    if (has_formula && !has_steps) {
      link("formula", [&] { return recompile(); });
    } else {
      if (entry_.folder.empty()) link("network", [&] { return check_network(); });
      if (is_derived) link(has_formula ? "formula" : "proof", [&] { return check_steps(); });
    }
    if (has_formula) link("proof", [&] { return evidence_.check_lrat(); });
  }

  bool is_of_this_translation() const {
    return archive_.manifest.translation_revision == pb::kTranslationRevision;
  }

  std::string cannot_derive(std::string_view what, int revision) {
    is_derived = false;
    return fmt::format("{} revision {} cannot derive it again, so the claim does not rest on it",
                       what, revision);
  }

  std::string check_network() {
    if (evidence_.has_same_network()) return "it is the plain translation of the model and spec";
    if (is_of_this_translation())
      fail("{} is not the plain translation of the stored model and spec", member::kNetwork);
    return cannot_derive("translation", pb::kTranslationRevision);
  }

  std::string check_steps() try { return evidence_.check_steps(); } catch (const Error&) {
    if (is_of_this_translation() || evidence_.has(member::kNetwork)) throw;
    return cannot_derive("translation", pb::kTranslationRevision);
  }

  std::string recompile() {
    const VariableMap map = evidence_.read_stored_map();
    const std::string& stored = archive_.hashes.at(entry_.folder + member::kFormula);
    const Circuit circuit = compile(spec_.query, {.simplify = map.simplify});
    NoSink nowhere;
    const FormulaInfo info = write_cnf_as_in(map, circuit, nowhere).info;
    if (info.sha256 != stored && archive_.manifest.encoder_revision == kEncoderRevision)
      fail("the stored CNF is not what the stored model and spec compile to");
    if (map.formula.sha256 != stored) fail("the stored CNF is not the one that the map names");
    gap = info.sha256 == stored ? circuit.legend.gap : map.legend.gap;
    if (info.sha256 != stored)
      return "it is the map's, but " + cannot_derive("encoder", kEncoderRevision);
    if (gap && entry_.verdict != Verdict::Unknown)
      fail("its refutation proves nothing: {}", reason_text(*gap));
    trusts_compiler = true;
    return fmt::format(
        "the model and spec compile to the stored CNF of {} clauses; this link "
        "trusts the compiler",
        info.constraints);
  }

  std::string check_witness() {
    const Replay result = evidence_.replay_witness();
    if (result.holds()) return "it replays on the float graph, and in every other reading";
    Query query = spec_.query;
    if (entry_.cost) query.budget = entry_.cost;
    return fmt::format("it lies on a knife edge at {}, but {}", result.doubt,
                       decide_afresh(query, Verdict::Sat));
  }

  std::string decide_afresh(const Query& query, Verdict claimed) {
    const Answer answer = [&] {
      const Control control({.seconds = limits_.seconds});
      return solve(query, {.threads = entry_.folder.empty() ? limits_.threads : 1});
    }();
    throw_if_stopped();
    if (answer.verdict == Verdict::Unknown) {
      open = "the stored query could not be decided afresh: " + note_text(answer);
    } else if (answer.verdict != claimed) {
      fail("the claim is false: the stored query is {}", name_of(answer.verdict));
    }
    return fmt::format("the engine '{}' finds the stored query {}", answer.source,
                       name_of(claimed));
  }

  const Unpacked& archive_;
  const Entry& entry_;
  const LoadedQuery& spec_;
  const ArchiveLimits& limits_;
  LinkReport report_;
  EvidenceChecker evidence_;
};

class ArchiveChecker {
 public:
  ArchiveChecker(const LinkReport& report, const ArchiveLimits& limits)
      : report_(report), limits_(limits) {}

  CheckedArchive check(const ByteSource& tar) {
    link("members", [&] {
      members_.extract(tar, limits_.most_megabytes * 1'000'000);
      return fmt::format("{} files, all inside the archive", members_.names().size());
    });
    link("hashes", [&] { return check_hashes(); });
    link("manifest", [&] { return check_manifest(); });
    link("query", [&] { return load_queries(); });
    link("wording", [&] { return check_wording(); });
    result_ = {manifest_, true};
    try {
      manifest_.is_data_set() ? check_data_set() : check_entry(0, report_);
    } catch (const Error&) {
      result_.is_established = false;
      report_claim();
      throw;
    }
    report_claim();
    return result_;
  }

 private:
  template <typename Check>
  void link(std::string_view name, Check check) {
    report_(name, "ok: " + follow_link(members_, name, check));
  }

  std::string check_hashes() {
    Hashes& hashes = archive_.hashes =
        parse_sums(read_file(members_.path_of(member::kSums), kLargestNote));
    for (const auto& entry : hashes) members_.path_of(entry.first);
    for (const std::string& name : members_.names()) {
      if (name == member::kSums) continue;
      if (!hashes.contains(name)) fail("{} is not in {}", quote(name), member::kSums);
      if (!sums_text(members_.folder(), {name}).starts_with(hashes.at(name)))
        fail("{} does not have the hash that {} lists", quote(name), member::kSums);
    }
    return fmt::format("every member matches {}", member::kSums);
  }

  std::string check_manifest() {
    manifest_ = parse_manifest(read_file(members_.path_of(member::kManifest), kLargestNote));
    members_.path_of(member::kReadme);
    if (manifest_.version == 1) members_.path_of(member::kFormula);
    return fmt::format("archive version {}, encoder revision {}", manifest_.version,
                       manifest_.encoder_revision);
  }

  std::string load_queries() {
    for (const Entry& entry : manifest_.entries) {
      LoadedQuery& spec = specs_.emplace_back(members_.load(manifest_, entry));
      if (!members_.has(entry.folder + member::kFormula)) continue;
      const VariableMap map = EvidenceChecker(members_, entry, spec).read_stored_map();
      if (manifest_.version == 1) spec = map.loaded;
    }
    return "the model and the specs load from members alone";
  }

  std::string check_wording() {
    for (std::size_t i = 0; i < specs_.size(); ++i) {
      const std::int64_t cost = manifest_.entries[i].cost.value_or(0);
      if (cost > 0 && specs_[i].query.budget != cost - 1)
        fail("the refutation does not cover all that costs less than {}", cost);
    }
    wording_ = wording_of(manifest_, specs_);
    const std::string readme = read_file(members_.path_of(member::kReadme), kLargestNote);
    const auto is_in_readme = [&](const std::string& text) {
      return readme.find(text) != std::string::npos;
    };
    if (manifest_.claim != wording_.claim || !is_in_readme("\n" + wording_.claim + "\n"))
      fail("the manifest or the README claims something else than this: {}",
           fmt::join(split(wording_.claim, '\n'), " "));
    if ((manifest_.version > 1 || !manifest_.scope.empty()) &&
        (manifest_.scope != wording_.scope || !is_in_readme(wording_.scope)))
      fail(
          "the manifest or the README names another model, image, scaling or radius than the spec");
    return "the manifest and the README state what is stored";
  }

  void check_entry(std::size_t index, LinkReport report) {
    const Entry& entry = manifest_.entries[index];
    EntryChecker checker(archive_, entry, specs_[index], limits_, std::move(report));
    checker.check();
    const Evidence evidence = checker.is_derived ? entry.evidence() : Evidence::Engine;
    const std::lock_guard lock(mutex_);
    if (entry.verdict != Verdict::Unknown &&
        (result_.evidence == Evidence::None || evidence < result_.evidence))
      result_.evidence = evidence;
    result_.is_established = result_.is_established && checker.open.empty();
    result_.trusts_compiler = result_.trusts_compiler || checker.trusts_compiler;
    gap_ = checker.gap;
  }

  void check_data_set() {
    std::atomic<std::size_t> done = 0;
    first_success(specs_.size(), limits_.threads, [&](const Task& task) {
      {
        const Control quiet({.on_progress = [](double /*fraction*/) {}});
        check_entry(task.index, [](std::string_view /*link*/, const std::string& /*finding*/) {});
      }
      const std::lock_guard lock(mutex_);
      report_progress(static_cast<double>(++done) / static_cast<double>(specs_.size()));
      return false;
    });
    if (done < specs_.size()) throw Stopped();
    const std::vector<Entry>& entries = manifest_.entries;
    report_("proof",
            fmt::format("{}: {} queries are refuted{}", result_.is_established ? "ok" : "open",
                        std::ranges::count_if(entries, &Entry::has_proof),
                        result_.trusts_compiler ? "; some trust the compiler" : ""));
    report_("witness", fmt::format("ok: {} witnesses replay",
                                   std::ranges::count_if(entries, &Entry::has_witness)));
  }

  void report_claim() const {
    for (const std::string_view line : split(trim(wording_.scope), '\n'))
      report_(line.substr(0, line.find(':')), std::string(trim(line.substr(line.find(':') + 1))));
    if (result_.is_established && result_.evidence != Evidence::None)
      report_("evidence", std::string(name_of(result_.evidence)));
    const Entry& entry = manifest_.entries.front();
    std::string claim = wording_.claim, title;
    if (!manifest_.is_data_set()) {
      claim = meaning_text(witnessed_query(specs_.front().query, entry),
                           {.verdict = entry.verdict, .replay = {.cost = entry.cost}});
      title = fmt::format("{}: ", name_of(entry.verdict));
      if (gap_ && entry.verdict == Verdict::Unknown)
        claim += " The CNF is refuted, but " + reason_text(*gap_);
    }
    if (!result_.is_established) title = "NOT ESTABLISHED; the archive only says: ";
    for (const std::string_view line : split(claim, '\n'))
      report_("claim", title + std::string(line));
  }

  const LinkReport& report_;
  const ArchiveLimits& limits_;
  Unpacked archive_;
  Members& members_ = archive_.members;
  Manifest& manifest_ = archive_.manifest;
  std::vector<LoadedQuery> specs_;
  Wording wording_;
  std::mutex mutex_;
  CheckedArchive result_;
  std::optional<Reason> gap_;
};

}  // namespace

CheckedArchive check_archive(const ByteSource& tar, const LinkReport& report,
                             const ArchiveLimits& limits) {
  return ArchiveChecker(report, limits).check(tar);
}

}  // namespace bnn
