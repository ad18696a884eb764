#include "formats/archive/manifest.hpp"

#include <limits>

#include "formats/map/json.hpp"

#include "formats/report/report.hpp"
#include "formats/report/scope.hpp"
#include "formats/stream/digest.hpp"
#include "lib/base/error.hpp"

namespace bnn {
namespace {

constexpr std::string_view kArchiveFormat = "bnn2cnf-archive";

constexpr std::string_view kReadmeTemplate = R"(CLAIM ({verdict})

{claim}

{scope}
The network is model/model.onnx. spec.toml states the query, and names its inputs.

HOW TO CHECK IT

With bnn2cnf, in one step:  bnnproof check THIS_ARCHIVE

With other tools, in the folder that the archive unpacks to:

* No member has changed:
    sha256sum -c SHA256SUMS
{proof}{witness}* formula.cnf is satisfiable if spec.toml has a witness{grid}.
  This link trusts the compiler. With encoder revision {revision}, it gives the same bytes:
    bnn2cnf model/model.onnx spec.toml --encoding {encoding}{simplify} | cmp - formula.cnf
  map.json tells which variable is which input, neuron or comparison of outputs.
)";

constexpr std::string_view kReadmeProof =
    R"(* formula.cnf is unsatisfiable. proof.lrat is binary LRAT; a verified checker reads it:
    cake_lpr formula.cnf proof.lrat
  So does this one, unless the proof has RAT steps, as some solvers' proofs do:
    lrat-trim formula.cnf proof.lrat
)";

constexpr std::string_view kReadmeWitness =
    R"(* witness.npy is a witness. Scale it as spec.toml says, (value / divide - mean) / std, and run the
  model on it in any ONNX runtime. A pair is stacked along the first axis. A universal
  perturbation is added to each image first, and the sum is clipped to the range.
)";

}  // namespace

std::string manifest_text(const Manifest& manifest) {
  const Evidence evidence = manifest.verdict == Verdict::Unknown ? Evidence::None
                            : manifest.has_proof()               ? Evidence::Proof
                                                                 : Evidence::Witness;
  return json_text({{"format", kArchiveFormat},
                    {"version", kArchiveVersion},
                    {"encoder_revision", manifest.encoder_revision},
                    {"verdict", name_of(manifest.verdict)},
                    {"cost", manifest.cost},
                    {"evidence", name_of(evidence)},
                    {"claim", manifest.claim},
                    {"scope", manifest.scope}},
                   1);
}

Manifest parse_manifest(std::string_view text) {
  const Interval any_int{0, std::numeric_limits<int>::max()};
  const JsonField root = JsonField::parse(text, member::kManifest);
  if (root["format"].text() != kArchiveFormat) root["format"].refuse(kArchiveFormat);
  if (const std::int64_t version = root["version"].integer(any_int); version != kArchiveVersion) {
    fail("the archive has version {}, but this release reads version {}", version, kArchiveVersion);
  }
  Manifest manifest;
  manifest.encoder_revision = root["encoder_revision"].integer(any_int);
  manifest.verdict = root["verdict"].named<Verdict>();
  if (manifest.verdict == Verdict::Optimum) {
    manifest.cost = root["cost"].integer({0, std::numeric_limits<std::int64_t>::max()});
  }
  manifest.claim = root["claim"].text();
  if (const auto scope = root.find("scope")) manifest.scope = scope->text();
  return manifest;
}

Query witnessed_query(Query spec, const Manifest& manifest) {
  if (manifest.verdict == Verdict::Optimum) spec.budget.reset();
  return spec;
}

std::string claim_of(const Query& spec, const Manifest& manifest) {
  return claim_text(witnessed_query(spec, manifest),
                    {.verdict = manifest.verdict, .replay = {.cost = manifest.cost}});
}

std::string scope_of(const LoadedQuery& spec, const Manifest& manifest) {
  LoadedQuery claimed = spec;
  claimed.query = witnessed_query(spec.query, manifest);
  return Scope(claimed).text();
}

std::string readme_text(const Manifest& manifest, const FormulaInfo& formula, bool simplify) {
  std::string claim = manifest.claim;
  if (manifest.verdict == Verdict::Optimum && manifest.has_proof()) {
    claim += "\nThe witness is at that distance, and spec.toml asks for a nearer one.";
  }
  const bool partial = manifest.verdict == Verdict::Unknown;
  return fmt::format(
      fmt::runtime(kReadmeTemplate), fmt::arg("verdict", name_of(manifest.verdict)),
      fmt::arg("claim", claim), fmt::arg("scope", manifest.scope),
      fmt::arg("proof", manifest.has_proof() ? kReadmeProof : ""),
      fmt::arg("witness", manifest.has_witness() ? kReadmeWitness : ""),
      fmt::arg("grid", partial ? " in the part that it covers;\n  see gap in map.json" : ""),
      fmt::arg("revision", manifest.encoder_revision),
      fmt::arg("encoding", name_of(formula.encoding)),
      fmt::arg("simplify", simplify ? "" : " --no-simplify"));
}

std::string sums_text(const std::filesystem::path& folder, const MemberNames& names) {
  std::string text;
  for (const std::string& name : names) {
    Digest digest;
    copy_bytes(stored_bytes(folder / name), digest);
    text += fmt::format("{}  {}\n", digest.finish(), name);
  }
  return text;
}

}  // namespace bnn
