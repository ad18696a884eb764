#include "formats/archive/pack.hpp"

#include "formats/archive/check_archive.hpp"
#include "formats/archive/check_claim.hpp"
#include "formats/archive/manifest.hpp"
#include "formats/report/report.hpp"
#include "formats/report/witness_files.hpp"
#include "formats/spec/standalone.hpp"
#include "formats/stream/input.hpp"
#include "formats/stream/temporary.hpp"
#include "lib/compile/compile.hpp"
#include "lib/query/conclude.hpp"

namespace bnn {
namespace {

namespace fs = std::filesystem;

// The members, gathered in a temporary folder.
class Staging {
 public:
  const fs::path& folder() const { return folder_.path(); }
  const MemberNames& names() const { return names_; }

  fs::path add(const std::string& name) {
    if (!is_plain_member_name(name) || !names_.insert(name).second) {
      fail("an archive cannot hold a file named {}; rename the model's side file", quote(name));
    }
    fs::create_directories((folder() / name).parent_path());
    return folder() / name;
  }

  void add_model(const ModelSource& source, const fs::path& name) {
    add_unpacked(source.file.path, name);
    for (const HashedFile& side_file : source.side_files) {
      add_unpacked(source.file.path.parent_path() / side_file.path,
                   name.parent_path() / side_file.path);
    }
  }

 private:
  void add_unpacked(const fs::path& from, const fs::path& name) {
    InputFile file(from);
    save_bytes([&](std::span<char> buffer) { return file.read(buffer); },
               add(name.generic_string()));
  }

  TemporaryFolder folder_;
  MemberNames names_;
};

// The query as a later check will see it: read back from the members.
LoadedQuery stage_query(const LoadedQuery& loaded, Staging& staging) {
  staging.add_model(loaded.model, member::kModel);
  if (loaded.other) staging.add_model(*loaded.other, member::kOtherModel);
  for (const Source& file : standalone_spec(loaded, member::kOtherModel)) {
    write_file(staging.add(file.path), *file.bytes);
  }
  LoadedQuery stored = load_stored_query(staging.folder());
  if (stored.model.file.sha256 != loaded.model.file.sha256) {
    fail("{}: the model changed while it was being packed", loaded.model.file.path.string());
  }
  stored.image_name = loaded.image_name;
  stored.indices = loaded.indices;
  stored.salient = loaded.salient;
  return stored;
}

void stage_proof(const Circuit& circuit, const PackOptions& options, Staging& staging) {
  const fs::path path = staging.add(member::kProof);
  Scanner formula = Scanner::of_file(staging.folder() / member::kFormula);
  OutputFile file(path);
  if (options.prove) {
    ProofOptions binary = *options.prove;
    binary.style = LratStyle::Binary;
    write_proof(circuit, binary, file);
    file.commit();
    Scanner written("our own proof", stored_bytes(path));
    check_proof(formula, written, {options.proof_copy, options.prove->style});
  } else {
    Scanner given = Scanner::of_file(options.proof_file);
    check_proof(formula, given, {.lrat = &file});
    file.commit();
  }
}

Manifest manifest_for(const Query& query, const Answer& answer, bool refutes,
                      const Legend& legend) {
  // A witness at cost 0 is optimal without a proof.
  const bool is_least = refutes || (query.minimize && !may_improve(query, answer));
  const Answer known =
      answer.witness
          ? Answer{.verdict = Verdict::Sat, .witness = answer.witness, .replay = answer.replay}
          : Answer{};
  const Answer shown =
      conclude(query, legend, {.evidence = Evidence::Proof, .refuted = is_least}, known);
  if (refutes && shown.verdict == Verdict::Sat)
    fail("no proof shows this optimum: {}", note_text(shown));
  return {.verdict = shown.verdict,
          .cost = shown.verdict == Verdict::Optimum ? answer.replay.cost : std::nullopt};
}

// A refuted grid is worth keeping too, though it leaves the query open.
bool has_refutation(const Query& query, const Answer& answer) {
  if (answer.verdict == Verdict::Optimum) return may_improve(query, answer);
  return answer.verdict == Verdict::Unsat ||
         (!answer.witness && answer.has_reason(Reason::Kind::Grid));
}

}  // namespace

std::string pack_archive(const VariableMap& map, const Answer& answer, const PackOptions& options,
                         ByteSink& sink) {
  const Query& query = map.loaded.query;
  if (query.count != Count::No) fail("an archive holds no counts; compile without --count");
  const bool refutes = options.prove || !options.proof_file.empty();
  invariant(answer.witness || refutes);
  if (answer.witness && refutes && !may_improve(query, answer)) {
    fail("with this witness there is nothing left to refute; leave out --proof");
  }
  Staging staging;
  LoadedQuery decision = map.loaded;
  decision.query = decision_query(query, answer, refutes);
  VariableMap stored{.loaded = stage_query(decision, staging), .simplify = map.simplify};
  const Circuit circuit = compile(stored.loaded.query, {.simplify = map.simplify});
  stored.legend = circuit.legend;
  // A witness does not depend on the formula that it came from.
  const VariableMap unhashed{.formula = {.encoding = map.formula.encoding}};
  stored.formula = recompile_cnf(circuit, refutes ? map : unhashed, staging.add(member::kFormula));
  write_file(staging.add(member::kMap), map_text(stored, staging.folder() / member::kMap));

  Manifest manifest = manifest_for(query, answer, refutes, circuit.legend);
  manifest.claim = claim_of(stored.loaded.query, manifest);
  manifest.scope = scope_of(stored.loaded, manifest);
  if (answer.witness) {
    write_file(staging.add(member::kWitness), witness_npy(query, *answer.witness));
    invariant(replay_stored_witness(staging.folder(), stored.loaded.query, manifest).holds());
  }
  if (refutes) stage_proof(circuit, options, staging);
  write_file(staging.add(member::kManifest), manifest_text(manifest));
  write_file(staging.add(member::kReadme), readme_text(manifest, stored.formula, map.simplify));
  const std::string sums = sums_text(staging.folder(), staging.names());
  write_file(staging.add(member::kSums), sums);
  write_tar(staging.folder(), staging.names(), sink);
  return manifest.claim;
}

std::string write_certificates(const LoadedQuery& loaded, const Answer& answer,
                               const CertificatePaths& paths, const ProofOptions& options) {
  if (paths.proof.empty() && paths.archive.empty()) return {};
  const Query& query = loaded.query;
  const bool refutes = has_refutation(query, answer);
  if (!refutes && !answer.witness) return "the query is undecided, so there is no proof or archive";
  std::optional<OutputFile> proof, archive;
  if (refutes && !paths.proof.empty()) proof.emplace(paths.proof);
  if (!paths.archive.empty()) {
    PackOptions pack{.proof_copy = proof ? &*proof : nullptr};
    if (refutes) pack.prove = options;
    pack_archive({.loaded = loaded, .formula = {.encoding = options.encoding}}, answer, pack,
                 archive.emplace(paths.archive));
    archive->finish();
  } else if (proof) {
    write_proof(compile(decision_query(query, answer, answer.witness.has_value())), options,
                *proof);
  }
  if (proof) proof->commit();
  if (archive) archive->commit();
  return proof || paths.proof.empty() ? "" : "nothing was refuted, so there is no proof";
}

}  // namespace bnn
