#include "formats/archive/pack.hpp"

#include "formats/archive/check_claim.hpp"
#include "formats/archive/check_evidence.hpp"
#include "formats/archive/readme.hpp"
#include "formats/image/write_image.hpp"
#include "formats/report/report.hpp"
#include "formats/report/witness_files.hpp"
#include "formats/spec/standalone.hpp"
#include "formats/stream/input.hpp"
#include "lib/base/control.hpp"
#include "lib/compile/compile.hpp"
#include "lib/proof/derive/cnf_derivation.hpp"
#include "lib/query/cover.hpp"

namespace bnn {
namespace {

// A refuted grid is worth keeping too, though it leaves the query open.
bool has_refutation(const Query& query, const Answer& answer) {
  if (answer.verdict == Verdict::Optimum) return may_improve(query, answer);
  return answer.verdict == Verdict::Unsat ||
         (!answer.witness && answer.has_reason(Reason::Kind::Grid));
}

// Of real inputs, a CNF holds only a grid.
bool covers_query(const Query& query, const Answer& answer, const RefutationOptions& options) {
  return !is_sampled(query) || (answer.verdict == Verdict::Unsat && !options.needs_cnf());
}

// A table of features holds its radii itself, and leaves the query without a budget.
std::optional<std::int64_t> radius_of(const LoadedQuery& loaded) {
  return loaded.shared_radius ? static_cast<std::int64_t>(*loaded.shared_radius)
                              : loaded.query.budget;
}

Entry entry_for(const LoadedQuery& loaded, const Answer& answer,
                const std::optional<RefutationOptions>& refutes) {
  const Query& query = loaded.query;
  Entry entry{.indices = loaded.indices};
  if (!answer.witness) {
    entry.verdict =
        refutes && covers_query(query, answer, *refutes) ? Verdict::Unsat : Verdict::Unknown;
  } else if (refutes || (query.minimize && !may_improve(query, answer))) {
    // A witness at cost 0 is optimal without a proof.
    entry.verdict = Verdict::Optimum;
    entry.cost = answer.replay.cost;
  } else {
    entry.verdict = Verdict::Sat;
  }
  return entry;
}

}  // namespace

ArchiveWriter::ArchiveWriter(const LoadedQuery& any, bool is_data_set)
    : is_data_set_(is_data_set), manifest_{.image_name = any.image_name, .salient = any.salient} {
  // In a folder of images, each query names its own file too.
  if (is_data_set) manifest_.image_name = any.image_name.substr(0, any.image_name.find('/'));
  if (any.query.count != Count::No) fail("an archive holds no counts; compile without --count");
  add_model(any.model, member::kModel);
  if (any.other) add_model(*any.other, member::kOtherModel);
}

void ArchiveWriter::add_model(const ModelSource& source, const std::filesystem::path& name) {
  const auto add_unpacked = [&](const std::filesystem::path& from,
                                const std::filesystem::path& to) {
    InputFile file(from);
    save_bytes([&](std::span<char> buffer) { return file.read(buffer); },
               members_.add(to.generic_string()));
  };
  source.bytes ? write_file(members_.add(name), *source.bytes)
               : add_unpacked(source.file.path, name);
  for (const HashedFile& side_file : source.side_files)
    add_unpacked(source.file.path.parent_path() / side_file.path,
                 name.parent_path() / side_file.path);
}

// The query as a later check will see it: read back from the members.
ArchiveWriter::Stored ArchiveWriter::stage_query(const LoadedQuery& loaded, const Answer& answer,
                                                 const Entry& entry) {
  LoadedQuery decision = loaded;
  if (!is_data_set_ || entry.verdict == Verdict::Optimum)
    decision.query = decision_query(loaded.query, answer, entry.has_proof());
  decision.query.minimize = false;
  const std::string to_top = is_data_set_ ? "../../" : "";
  for (const Source& file : standalone_spec(decision, to_top + member::kOtherModel))
    write_file(members_.add(entry.folder + file.path.string()), *file.bytes);
  Stored stored{entry, members_.load(manifest_, entry)};
  if (stored.spec.model.file.sha256 != loaded.model.file.sha256)
    fail("{}: the model changed while it was being packed", loaded.model.file.path.string());
  if (answer.witness) {
    if (const Point flips(answer.witness->flips.begin(), answer.witness->flips.end());
        !flips.empty())
      write_file(members_.add(entry.folder + member::kFlips),
                 npy_bytes({std::ssize(flips)}, flips));
    write_file(members_.add(entry.folder + member::kWitness),
               witness_npy(loaded.query, *answer.witness));
    invariant(EvidenceChecker(members_, entry, stored.spec).replay_witness().holds());
  }
  return stored;
}

ArchiveWriter::Slot& ArchiveWriter::slot_of(const LoadedQuery& loaded) {
  const std::lock_guard lock(mutex_);
  return slots_[{radius_of(loaded), loaded.indices}];
}

bool ArchiveWriter::is_empty() const {
  return std::ranges::none_of(slots_,
                              [](const auto& entry) { return entry.second.stored.has_value(); });
}

std::string ArchiveWriter::add(const VariableMap& map, const Answer& answer,
                               const std::optional<RefutationOptions>& refute) {
  const Query& query = map.loaded.query;
  if (answer.witness && refute && !may_improve(query, answer))
    fail("with this witness there is nothing left to refute; leave out --proof");
  Entry entry = entry_for(map.loaded, answer, refute);
  if (is_data_set_) {
    const std::optional<std::int64_t> radius = radius_of(map.loaded);
    entry.folder = fmt::format("images/{}{}/", entry.indices.front(),
                               radius ? fmt::format("-{}", *radius) : "");
  }
  Slot& slot = slot_of(map.loaded);
  const std::lock_guard lock(slot.mutex);
  if (slot.stored) return {};
  const auto stage = [&] {
    const Control unlimited({}, nullptr);
    return stage_query(map.loaded, answer, entry);
  };
  const Stored& stored = slot.stored.emplace(stage());
  if (!is_data_set_ && !map.shuffle_seed) {
    compile_options_ = fmt::format("--encoding {}{}", name_of(map.formula.encoding),
                                   map.simplify ? "" : " --no-simplify");
  }
  try {
    return entry.has_proof() ? stage_refutation(members_, entry, stored.spec, map, refute.value())
                             : "";
  } catch (const std::runtime_error&) {
    members_.remove(entry.folder);
    entry.verdict = answer.witness ? Verdict::Sat : Verdict::Unknown;
    entry.cost.reset();
    slot.stored.reset();
    if (is_data_set_) slot.stored = stage();
    throw;
  }
}

std::string ArchiveWriter::add(const LoadedQuery& loaded, Answer& answer,
                               RefutationOptions options) {
  options.sat_decided = answer.source.ends_with("sat") || answer.source.ends_with("ceg");
  // A CNF that nobody has asked for is one that can be derived.
  if (!options.needs_cnf() && !proof::can_derive(options.proving.encoding))
    options.proving.encoding = Encoding::Auto;
  const bool refutes = has_refutation(loaded.query, answer);
  std::string remark = add({.loaded = loaded, .formula = {.encoding = options.proving.encoding}},
                           answer, refutes ? std::optional(options) : std::nullopt);
  const Entry& entry = slot_of(loaded).stored.value().entry;
  if (entry.verdict == answer.verdict && entry.evidence() == Evidence::Proof)
    answer.evidence = Evidence::Proof;
  return remark;
}

std::string ArchiveWriter::finish(ByteSink& sink) {
  std::vector<LoadedQuery> specs;
  for (auto& [key, slot] : slots_) {
    if (!slot.stored) continue;
    manifest_.entries.push_back(std::move(slot.stored->entry));
    specs.push_back(std::move(slot.stored->spec));
  }
  Wording wording = wording_of(manifest_, specs);
  manifest_.claim = std::move(wording.claim);
  manifest_.scope = std::move(wording.scope);
  write_file(members_.add(member::kManifest), manifest_text(manifest_));
  const std::string readme = readme_text(manifest_, members_.names(), compile_options_);
  write_file(members_.add(member::kReadme), readme);
  const std::string sums = sums_text(members_.folder(), members_.names());
  write_file(members_.add(member::kSums), sums);
  write_tar(members_.folder(), members_.names(), sink);
  return manifest_.claim;
}

std::string write_certificates(const LoadedQuery& loaded, Answer& answer,
                               const CertificatePaths& paths, RefutationOptions options) {
  if (paths.proof.empty() && paths.archive.empty()) return {};
  const Query& query = loaded.query;
  const bool refutes = has_refutation(query, answer);
  if (!refutes && !answer.witness) return "the query is undecided, so there is no proof or archive";
  std::optional<OutputFile> proof, archive;
  if (refutes && !paths.proof.empty()) options.lrat_copy = &proof.emplace(paths.proof);
  std::string remark =
      proof || paths.proof.empty() ? "" : "nothing was refuted, so there is no proof";
  if (!paths.archive.empty()) {
    archive.emplace(paths.archive);
    ArchiveWriter writer(loaded, false);
    remark += writer.add(loaded, answer, options);
    writer.finish(*archive);
    archive->finish();
  } else if (proof) {
    write_proof(compile(decision_query(query, answer, answer.witness.has_value())), options.proving,
                *proof);
  }
  if (proof) proof->commit();
  if (archive) archive->commit();
  return remark;
}

}  // namespace bnn
