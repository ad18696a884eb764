#include "formats/archive/check_archive.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "formats/image/array.hpp"
#include "formats/map/query_json.hpp"
#include "formats/map/variable_map.hpp"
#include "formats/proof/check_proof.hpp"
#include "formats/report/report.hpp"
#include "formats/report/wording.hpp"
#include "formats/spec/load_query.hpp"
#include "formats/spec/spec.hpp"
#include "formats/stream/temporary.hpp"
#include "formats/stream/text.hpp"
#include "lib/base/control.hpp"
#include "lib/compile/compile.hpp"
#include "lib/query/conclude.hpp"

namespace bnn {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kLargestNote = 1 << 22;  // the sums, the manifest and the README
constexpr std::size_t kHashDigits = 64;

std::map<std::string, std::string> parse_sums(std::string_view text) {
  std::map<std::string, std::string> hashes;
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

// The inverse of plain_value.
InputValue stored_value(const InputDomain& domain, int input, double number) {
  if (!(std::abs(number) <= std::numeric_limits<float>::max())) fail("it holds {}", number);
  InputValue value = float_ordinal(static_cast<float>(number));
  if (domain.kind == InputDomain::Kind::Integers) {
    value = std::llround(std::clamp<double>(number, kStoredValues.low, kStoredValues.high));
  } else if (domain.kind == InputDomain::Kind::Grid) {
    const std::vector<float>& levels = domain.grid[input];
    value = std::lower_bound(levels.begin(), levels.end() - 1, number) - levels.begin();
  }
  if (plain_value(domain, input, value) != number) fail("input {} cannot be {}", input, number);
  return value;
}

class ArchiveChecker {
 public:
  ArchiveChecker(const LinkReport& report, const AfreshLimits& afresh)
      : report_(report), afresh_(afresh) {}

  bool check(const ByteSource& tar, std::int64_t most_megabytes) {
    const ByteSource watched = [&](std::span<char> buffer) {
      throw_if_stopped();
      return tar(buffer);
    };
    link("members", [&] {
      names_ = extract_tar(watched, folder_.path(), most_megabytes * 1'000'000);
      return fmt::format("{} files, all inside the archive", names_.size());
    });
    link("hashes", [&] { return check_hashes(); });
    link("manifest", [&] { return check_manifest(); });
    link("query", [&] { return check_query(); });
    link("wording", [&] { return check_wording(); });
    try {
      check_evidence();
    } catch (const Error&) {
      report_claim(false);
      throw;
    }
    report_claim(open_.empty());
    return open_.empty();
  }

 private:
  void check_evidence() {
    link("formula", [&] { return recompile(); });
    if (manifest_.has_proof()) link("proof", [&] { return check_refutation(); });
    if (manifest_.has_witness()) link("witness", [&] { return check_witness(); });
    if (!is_derived_ && manifest_.has_proof() && manifest_.verdict != Verdict::Unknown) {
      link("afresh", [&] { return decide_afresh(map_.loaded.query, Verdict::Unsat); });
    }
  }

  void report_claim(bool established) const {
    const std::string scope = scope_of(map_.loaded, manifest_);
    for (const std::string_view line : split(trim(scope), '\n')) {
      report_(line.substr(0, line.find(':')), std::string(trim(line.substr(line.find(':') + 1))));
    }
    const Answer claimed{.verdict = manifest_.verdict, .replay = {.cost = manifest_.cost}};
    const std::string meaning =
        meaning_text(witnessed_query(map_.loaded.query, manifest_), claimed);
    if (!established) return report_("claim", "NOT ESTABLISHED; the archive only says: " + meaning);
    const Evidence evidence = !manifest_.has_proof() ? Evidence::Witness
                              : is_derived_          ? Evidence::Proof
                                                     : Evidence::Engine;
    if (manifest_.verdict != Verdict::Unknown) report_("evidence", std::string(name_of(evidence)));
    const bool has_gap = manifest_.verdict == Verdict::Unknown && map_.legend.gap;
    report_(
        "claim",
        fmt::format("{}: {}{}", name_of(manifest_.verdict), meaning,
                    has_gap ? " The CNF is refuted, but " + reason_text(*map_.legend.gap) : ""));
  }

  template <typename Check>
  void link(std::string_view name, Check check) {
    const bool was_closed = open_.empty();
    std::string finding;
    try {
      finding = check();
    } catch (const Error& error) {
      // Members are known to the user by their own names.
      std::string message = error.what();
      const std::string prefix = folder_.path().string() + "/";
      for (std::size_t at = 0; (at = message.find(prefix)) != std::string::npos;) {
        message.erase(at, prefix.size());
      }
      fail("the link '{}' fails: {}", name, message);
    }
    report_(name, was_closed && !open_.empty() ? "open: " + open_ : "ok: " + finding);
  }

  fs::path path_of(const std::string& name) const {
    if (!names_.contains(name)) fail("the member {} is missing", quote(name));
    return folder_.path() / name;
  }

  Scanner scanner_of(const std::string& name) const {
    const auto size = static_cast<double>(fs::file_size(path_of(name)) + 1);
    return {name, [size, bytes = stored_bytes(path_of(name)),
                   done = 0.0](std::span<char> buffer) mutable {
              throw_if_stopped();
              report_progress(done / size);
              const std::size_t count = bytes(buffer);
              done += static_cast<double>(count);
              return count;
            }};
  }

  std::string check_hashes() {
    hashes_ = parse_sums(read_file(path_of(member::kSums), kLargestNote));
    for (const auto& entry : hashes_) path_of(entry.first);
    for (const std::string& name : names_) {
      if (name == member::kSums) continue;
      if (!hashes_.contains(name)) fail("{} is not in {}", quote(name), member::kSums);
      if (!sums_text(folder_.path(), {name}).starts_with(hashes_.at(name))) {
        fail("{} does not have the hash that {} lists", quote(name), member::kSums);
      }
    }
    return fmt::format("every member matches {}", member::kSums);
  }

  std::string check_manifest() {
    manifest_ = parse_manifest(read_file(path_of(member::kManifest), kLargestNote));
    for (const char* name :
         {member::kReadme, member::kModel, member::kSpec, member::kMap, member::kFormula}) {
      path_of(name);
    }
    return fmt::format("archive version {}, encoder revision {}", kArchiveVersion,
                       manifest_.encoder_revision);
  }

  std::string check_query() {
    const LoadedQuery spec = load_stored_query(folder_.path());
    for (const fs::path& input : spec.inputs) {
      if (!names_.contains(
              input.lexically_normal().lexically_relative(folder_.path()).generic_string())) {
        fail("the spec reads {}, which is no member", quote(input.string()));
      }
    }
    if (spec.query.minimize || spec.query.count != Count::No)
      fail("the spec is no yes-or-no query");
    try {
      map_ = read_map(path_of(member::kMap),
                      {spec.model.file.path, spec.other ? spec.other->file.path : fs::path()});
    } catch (const ChangedModel&) {
      fail("the stored model is not the one that the map and the CNF were compiled from");
    }
    if (query_identity(map_.loaded) != query_identity(spec)) {
      fail("the stored spec and inputs are not those that the map and the CNF were compiled from");
    }
    return "the model, the spec and its inputs are those that the map names";
  }

  void check_formula_hash() const {
    if (map_.formula.sha256 != hashes_.at(member::kFormula)) {
      fail("the stored CNF is not the one that the map names");
    }
  }

  std::string recompile() {
    const Circuit circuit = compile(map_.loaded.query, {.simplify = map_.simplify});
    struct : ByteSink {
      void write(std::string_view /*bytes*/) override {}
    } nowhere;
    const FormulaInfo info = write_formula(circuit, {.encoding = map_.formula.encoding}, nowhere);
    is_derived_ = info.sha256 == hashes_.at(member::kFormula);
    if (!is_derived_ && manifest_.encoder_revision == kEncoderRevision) {
      fail("the stored CNF is not what the stored model and spec compile to");
    }
    check_formula_hash();
    if (!is_derived_) {
      return fmt::format(
          "it is the map's, but encoder revision {} cannot derive it again, so the claim does not "
          "rest on it",
          kEncoderRevision);
    }
    map_.legend = circuit.legend;
    const Answer shown =
        conclude(map_.loaded.query, circuit.legend, {.evidence = Evidence::Proof, .refuted = true});
    if (manifest_.has_proof() && manifest_.verdict != Verdict::Unknown &&
        shown.verdict == Verdict::Unknown) {
      fail("its refutation proves nothing: {}", note_text(shown));
    }
    return fmt::format("the model and spec compile to the stored CNF of {} clauses",
                       info.constraints);
  }

  std::string check_witness() {
    const Replay result = replay_stored_witness(folder_.path(), map_.loaded.query, manifest_);
    if (result.holds()) return "it replays on the float graph, and in every other reading";
    Query query = map_.loaded.query;
    if (manifest_.cost) query.budget = manifest_.cost;
    return fmt::format("it lies on a knife edge at {}, but {}", result.doubt,
                       decide_afresh(query, Verdict::Sat));
  }

  std::string decide_afresh(const Query& query, Verdict claimed) {
    const Answer answer = [&] {
      const Control control({.seconds = afresh_.seconds});
      return solve(query, {.threads = afresh_.threads});
    }();
    throw_if_stopped();
    if (answer.verdict == Verdict::Unknown) {
      open_ = "the stored query could not be decided afresh: " + note_text(answer);
    } else if (answer.verdict != claimed) {
      fail("the claim is false: the stored query is {}", name_of(answer.verdict));
    }
    return fmt::format("the engine '{}' finds the stored query {}", answer.source,
                       name_of(claimed));
  }

  std::string check_refutation() const {
    Scanner formula = scanner_of(member::kFormula);
    Scanner proof = scanner_of(member::kProof);
    return fmt::format("it refutes the stored CNF ({})", check_proof(formula, proof));
  }

  std::string check_wording() const {
    const Query& query = map_.loaded.query;

    if (manifest_.cost > 0 && query.budget != *manifest_.cost - 1) {
      fail("the refutation does not cover all that costs less than {}", *manifest_.cost);
    }
    const std::string claim = claim_of(query, manifest_);
    const std::string readme = read_file(path_of(member::kReadme), kLargestNote);
    if (manifest_.claim != claim || readme.find("\n" + claim + "\n") == std::string::npos) {
      fail("the manifest or the README claims something else than this: {}", claim);
    }
    if (!manifest_.scope.empty() && (manifest_.scope != scope_of(map_.loaded, manifest_) ||
                                     readme.find(manifest_.scope) == std::string::npos)) {
      fail("the manifest or the README names another model, image, scaling or radius than the map");
    }
    return "the manifest and the README state the stored query";
  }

  const LinkReport& report_;
  const AfreshLimits& afresh_;
  bool is_derived_ = false;
  std::string open_;  // why the claim is neither established nor false
  TemporaryFolder folder_;
  MemberNames names_;
  std::map<std::string, std::string> hashes_;
  Manifest manifest_;
  VariableMap map_;
};

}  // namespace

bool check_archive(const ByteSource& tar, std::int64_t most_megabytes, const LinkReport& report,
                   const AfreshLimits& afresh) {
  return ArchiveChecker(report, afresh).check(tar, most_megabytes);
}

LoadedQuery load_stored_query(const fs::path& folder) {
  return load_query({folder / member::kModel}, read_spec(folder / member::kSpec));
}

Replay replay_stored_witness(const fs::path& folder, const Query& spec, const Manifest& manifest) {
  Array array = read_npy(DataFile(folder / member::kWitness));
  const int input_count = spec.model->graph.input_count;
  const std::int64_t count = element_count(array.shape, member::kWitness);
  if (count != input_count && count != 2 * input_count) fail("it has {} values", count);
  Witness witness{std::vector<Point>(count / input_count)};
  for (std::size_t side = 0; side < witness.points.size(); ++side) {
    Point& point = witness.points[side];
    for (const double number : array.elements(side * input_count, input_count)) {
      point.push_back(stored_value(spec.model->domain, point.size(), number));
    }
  }
  Replay result = replay(witnessed_query(spec, manifest), witness);
  if (!result.holds() && result.doubt.empty()) fail("it does not replay: {}", result.fault);
  if (manifest.cost && result.cost != manifest.cost) fail("it does not cost {}", *manifest.cost);
  return result;
}

}  // namespace bnn
