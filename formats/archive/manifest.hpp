// What an archive says about itself. docs/proofs.md describes the format.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formats/archive/tar.hpp"
#include "formats/spec/loaded_query.hpp"
#include "lib/encode/encode.hpp"
#include "lib/proof/plain/translate.hpp"
#include "lib/query/answer.hpp"

namespace bnn {

inline constexpr int kArchiveVersion = 2;

namespace member {
inline constexpr const char* kSums = "SHA256SUMS";
inline constexpr const char* kManifest = "manifest.json";
inline constexpr const char* kReadme = "README.txt";
inline constexpr const char* kModel = "model/model.onnx";
inline constexpr const char* kOtherModel = "other/model.onnx";
// These lie in the folder of their query.
inline constexpr const char* kSpec = "spec.toml";
inline constexpr const char* kNetwork = "network.opb";
inline constexpr const char* kWindows = "windows.json";  // the translation's, if it has any
inline constexpr const char* kSteps = "proof.pbp";
inline constexpr const char* kMap = "map.json";
inline constexpr const char* kFormula = "formula.cnf";
inline constexpr const char* kProof = "proof.lrat";
inline constexpr const char* kWitness = "witness.npy";
inline constexpr const char* kFlips = "flips.npy";  // the witness's flipped weights, if it has any
}  // namespace member

// One query of an archive.
struct Entry {
  std::string folder;                 // with its slash; empty in the archive of one query
  std::vector<std::int64_t> indices;  // of its images in their data set
  // Unknown: in a data set, nothing is claimed. Otherwise a formula is refuted, but it covers only
  // part of the query.
  Verdict verdict = Verdict::Unknown;
  std::optional<std::int64_t> cost;  // of an optimum

  bool has_witness() const { return verdict == Verdict::Sat || verdict == Verdict::Optimum; }
  bool has_proof() const {
    return verdict == Verdict::Unknown ? folder.empty() : verdict != Verdict::Sat && cost != 0;
  }
  Evidence evidence() const;
};

struct Manifest {
  int version = kArchiveVersion;
  int encoder_revision = kEncoderRevision;
  int translation_revision = pb::kTranslationRevision;
  std::string image_name;  // version 1 has this, the indices and `salient` in its map
  std::optional<double> salient;
  std::vector<Entry> entries;
  std::string claim;  // for a data set, a line for each radius
  std::string scope;  // in lines; archives of encoder revision 1 have none

  bool is_data_set() const { return entries.empty() || !entries.front().folder.empty(); }
};

std::string manifest_text(const Manifest& manifest);
Manifest parse_manifest(std::string_view text);

// The query that the witness answers. An optimum's spec stops just short of it.
Query witnessed_query(Query spec, const Entry& entry);

// The claim in words, and which model, images, scaling and radius it is about. Checking compares
// them, so they are part of the format.
struct Wording {
  std::string claim, scope;
};
// There is a spec for each entry.
Wording wording_of(const Manifest& manifest, std::span<const LoadedQuery> specs);

// The SHA-256 of each member, as sha256sum prints them.
std::string sums_text(const std::filesystem::path& folder, const MemberNames& names);

}  // namespace bnn
