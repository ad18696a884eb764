#include "formats/archive/readme.hpp"

#include <algorithm>

#include "lib/query/names.hpp"

namespace bnn {
namespace {

constexpr std::string_view kHowToCheck = R"(
HOW TO CHECK IT

With bnn2cnf, in one step:  bnnproof check THIS_ARCHIVE
With other tools, in the folder that the archive unpacks to:

* No member has changed:
    sha256sum -c SHA256SUMS
)";

constexpr std::string_view kTranslation =
    R"(* network.opb is the query as inequalities, with nothing folded. This link is trusted. With
  translation revision {}, it gives the same bytes:
    bnnproof translate model/model.onnx spec.toml{} | cmp - network.opb
)";

constexpr std::string_view kRefutation =
    R"(* network.opb has no solution. proof.pbp is in version 1.2 of VeriPB's format:
    veripb --requireUnsat network.opb proof.pbp
)";

constexpr std::string_view kDerivation =
    R"(* If network.opb has a solution, so has formula.cnf: proof.pbp, in version 1.2 of VeriPB's format,
  derives each clause, with yN for variable N:
    (cat proof.pbp; sed -E '/^[cp]/d; s/ 0$/ >=/; s/([0-9]+)/y\1/g; s/-/~/g; s/(~?y[0-9]+)/1 \1/g; s/.*/rup & 1 ;/' formula.cnf) >all.pbp && veripb --no-requireUnsat network.opb all.pbp
)";

constexpr std::string_view kLrat =
    R"(* formula.cnf is unsatisfiable. proof.lrat is binary LRAT; a verified checker reads it:
    cake_lpr formula.cnf proof.lrat
  map.json tells which variable is which input, neuron or comparison of outputs.
)";

constexpr std::string_view kDataSetProofs =
    R"(* The other folders with a proof.pbp have no witness. That file, in version 1.2 of VeriPB's format,
  refutes the query as inequalities, which translation revision {} writes:
    (for d in images/*; do [ ! -e $d/proof.pbp ] || [ -e $d/formula.cnf ] || (bnnproof translate model/model.onnx $d/spec.toml{} -o $d/network.opb && veripb --requireUnsat $d/network.opb $d/proof.pbp) || exit 1; done)
)";

constexpr std::string_view kDataSetLrat =
    R"(* Where a folder has a formula.cnf, that is unsatisfiable, and proof.pbp only derives its clauses:
    (for f in images/*/formula.cnf; do cake_lpr $f ${f%/*}/proof.lrat | grep 's VERIFIED' || exit 1; done)
)";

constexpr std::string_view kWitnessNote =
    R"(* witness.npy is a witness. Scale it as spec.toml says, (value / divide - mean) / std, and run the
  model on it in any ONNX runtime. A pair is stacked along the first axis. A universal
  perturbation is added to each image first, and the sum is clipped to the range.
)";

std::string proof_links(const Manifest& manifest, const MemberNames& names,
                        const std::string& compile_options) {
  const bool has_formula = names.contains(member::kFormula);
  std::string text;
  if (names.contains(member::kSteps)) {
    text = fmt::format(kTranslation, manifest.translation_revision,
                       names.contains(member::kWindows) ? " --windows windows.json" : "");
    text += has_formula ? kDerivation : kRefutation;
  } else if (has_formula) {
    const bool is_partial = manifest.entries.front().verdict == Verdict::Unknown;
    text = fmt::format(
        "* formula.cnf is satisfiable if spec.toml has a witness{}.\n  This link trusts the "
        "compiler, in encoder revision {}.\n",
        is_partial ? " in the part that it covers (see gap in map.json)" : "",
        manifest.encoder_revision);
    if (!compile_options.empty())
      text += fmt::format("    bnn2cnf model/model.onnx spec.toml {} | cmp - formula.cnf\n",
                          compile_options);
  }
  return has_formula ? text.append(kLrat) : text;
}

}  // namespace

std::string readme_text(const Manifest& manifest, const MemberNames& names,
                        const std::string& compile_options) {
  const auto has = [&](std::string_view ending) {
    return std::ranges::any_of(names, [&](const auto& name) { return name.ends_with(ending); });
  };
  const Entry& first = manifest.entries.front();
  const bool is_set = manifest.is_data_set();
  std::string text = fmt::format("CLAIM ({})\n\n{}\n", is_set ? "data set" : name_of(first.verdict),
                                 manifest.claim);
  if (!is_set && first.verdict == Verdict::Optimum && first.has_proof())
    text += "The witness is at that distance, and spec.toml asks for a nearer one.\n";
  text += fmt::format("\n{}\nThe network is model/model.onnx. {}\n{}", manifest.scope,
                      is_set ? "Each query has a folder in images/, whose spec.toml states it.\n"
                               "manifest.json lists their verdicts."
                             : "spec.toml states the query, and names its inputs.",
                      kHowToCheck);
  if (has(member::kWitness)) text += kWitnessNote;
  if (!is_set) return text + proof_links(manifest, names, compile_options);
  if (has(member::kFormula)) text += kDataSetLrat;
  if (has(member::kSteps))
    text += fmt::format(kDataSetProofs, manifest.translation_revision,
                        has(member::kWindows)
                            ? " $([ ! -e $d/windows.json ] || echo --windows $d/windows.json)"
                            : "");
  return text;
}

}  // namespace bnn
