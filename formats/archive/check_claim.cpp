#include "formats/archive/check_claim.hpp"

#include "formats/stream/temporary.hpp"
#include "lib/compile/compile.hpp"
#include "lib/query/conclude.hpp"

namespace bnn {

bool may_improve(const Query& query, const Answer& answer) {
  return query.minimize && answer.witness && answer.replay.cost.value_or(0) > 0;
}

Query decision_query(Query query, const Answer& answer, bool cheaper) {
  if (query.minimize && answer.witness) {
    query.budget = answer.replay.cost.value_or(0) - (cheaper ? 1 : 0);
  }
  query.minimize = false;
  return query;
}

ShuffledFormula write_cnf_as_in(const VariableMap& map, const Circuit& circuit, ByteSink& sink) {
  const FormulaOptions options{.encoding = map.formula.encoding};
  if (map.shuffle_seed) return write_shuffled(circuit, options, *map.shuffle_seed, sink);
  return {write_formula(circuit, options, sink)};
}

ShuffledFormula recompile_cnf(const Circuit& circuit, const VariableMap& map,
                              const std::filesystem::path& path) {
  OutputFile file(path);
  ShuffledFormula written = write_cnf_as_in(map, circuit, file);
  file.commit();
  if (map.formula.format == Format::Cnf && !map.formula.sha256.empty() &&
      written.info.sha256 != map.formula.sha256) {
    if (map.legend.gap && map.legend.gap->kind == Reason::Kind::EveryReading) {
      fail("the formula was written with --every-reading, so its refutation proves nothing");
    }
    if (map.encoder_revision == kEncoderRevision) {
      fail("the map's query does not compile to the formula that it names; the map is damaged");
    }
    fail(
        "the map is from encoder revision {}, and this release has {}; compile and solve again, "
        "or use 'bnnproof check CNF PROOF'",
        map.encoder_revision, kEncoderRevision);
  }
  return written;
}

void check_claim(const VariableMap& map, const std::filesystem::path& proof, Answer& answer) {
  const Query& query = map.loaded.query;
  const bool cheaper = may_improve(query, answer);
  if (answer.verdict != Verdict::Unsat && !cheaper) return;
  const Circuit circuit =
      compile(decision_query(query, answer, cheaper), {.simplify = map.simplify});

  const TemporaryFolder folder;
  recompile_cnf(circuit, map, folder.path() / "formula.cnf");
  Scanner formula_text = Scanner::of_file(folder.path() / "formula.cnf");
  Scanner proof_text = Scanner::of_file(proof);
  const std::string summary = check_proof(formula_text, proof_text);
  answer = conclude(query, circuit.legend, {.evidence = Evidence::Proof, .refuted = true}, answer);
  answer.source += "; its proof was checked (" + summary + ")";
}

}  // namespace bnn
