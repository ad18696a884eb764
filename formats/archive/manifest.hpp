// What an archive says about itself. docs/proofs.md describes the format.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "formats/archive/tar.hpp"
#include "formats/formula/write_formula.hpp"
#include "formats/spec/loaded_query.hpp"
#include "lib/query/answer.hpp"

namespace bnn {

inline constexpr int kArchiveVersion = 1;

namespace member {
inline constexpr const char* kSums = "SHA256SUMS";
inline constexpr const char* kManifest = "manifest.json";
inline constexpr const char* kReadme = "README.txt";
inline constexpr const char* kModel = "model/model.onnx";
inline constexpr const char* kOtherModel = "other/model.onnx";
inline constexpr const char* kSpec = "spec.toml";
inline constexpr const char* kMap = "map.json";
inline constexpr const char* kFormula = "formula.cnf";
inline constexpr const char* kProof = "proof.lrat";
inline constexpr const char* kWitness = "witness.npy";
}  // namespace member

struct Manifest {
  int encoder_revision = kEncoderRevision;
  // Unknown: the formula is refuted, but it covers only part of the query.
  Verdict verdict = Verdict::Unknown;
  std::optional<std::int64_t> cost;  // of an optimum
  std::string claim;
  std::string scope;  // in lines; archives of encoder revision 1 have none

  bool has_witness() const { return verdict == Verdict::Sat || verdict == Verdict::Optimum; }
  bool has_proof() const { return verdict != Verdict::Sat && cost != 0; }
};

std::string manifest_text(const Manifest& manifest);
Manifest parse_manifest(std::string_view text);

// The query that the witness answers. An optimum's spec stops just short of it.
Query witnessed_query(Query spec, const Manifest& manifest);
// The claim in words. Checking compares them, so they are part of the format.
std::string claim_of(const Query& spec, const Manifest& manifest);
// Which model, image, scaling and radius the claim is about.
std::string scope_of(const LoadedQuery& spec, const Manifest& manifest);

std::string readme_text(const Manifest& manifest, const FormulaInfo& formula, bool simplify);

// The SHA-256 of each member, as sha256sum prints them.
std::string sums_text(const std::filesystem::path& folder, const MemberNames& names);

}  // namespace bnn
