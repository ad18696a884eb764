#include "formats/proof/check_proof.hpp"

#include <optional>

#include "formats/dimacs/read_dimacs.hpp"
#include "formats/proof/read_proof.hpp"
#include "lib/base/control.hpp"
#include "lib/proof/check/lrat_checker.hpp"

namespace bnn {
namespace {

// Passes on what the checker has accepted, up to the empty clause.
struct CheckedSteps final : proof::LratSink {
  void derive(proof::ClauseId id, proof::Literals lemma, proof::ClauseIds hints) override {
    throw_if_stopped();
    const bool copies = copy && !checker.refuted();
    checker.derive(id, lemma, hints);
    if (copies) copy->derive(id, lemma, hints);
  }

  void erase(proof::ClauseIds ids) override {
    checker.erase(ids);
    if (copy && !checker.refuted()) copy->erase(ids);
  }

  proof::LratChecker checker;
  std::optional<LratWriter> copy;
};

}  // namespace

std::string check_proof(Scanner& formula, Scanner& proof, const CheckOptions& options) {
  DimacsReader reader(formula);
  const ProofFormat format = detect_proof_format(proof, reader.clauses());
  CheckedSteps steps;
  proof::DratTrimmer trimmer;
  proof::ClauseId last_id = 0;
  for (std::vector<std::int32_t> clause; reader.next(clause);) {
    steps.checker.add_original(clause);
    if (++last_id % 4096 == 0) throw_if_stopped();
    if (!format.lrat) trimmer.add_original(last_id, clause);
  }
  if (options.lrat != nullptr) steps.copy.emplace(*options.lrat, options.style, last_id);
  try {
    if (format.lrat) {
      read_lrat(proof, format.binary, steps);
    } else {
      read_drat(proof, format.binary, trimmer);
      trimmer.finish(last_id, steps);
    }
    if (!steps.checker.refuted()) proof::reject("it ends without the empty clause");
  } catch (const proof::InvalidProof& error) {
    fail("{}: {}; the proof is cut off, damaged, or for another formula", proof.name(),
         error.what());
  }
  if (steps.copy) steps.copy->flush();
  return fmt::format("{} {}, {} lemmas and {} hints{}", format.binary ? "binary" : "text",
                     format.lrat ? "LRAT" : "DRAT", steps.checker.lemmas(), steps.checker.hints(),
                     format.lrat ? "" : " once trimmed");
}

}  // namespace bnn
