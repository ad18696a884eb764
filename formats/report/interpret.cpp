#include "formats/report/interpret.hpp"

#include "lib/base/error.hpp"
#include "lib/query/conclude.hpp"
#include "lib/query/region.hpp"

namespace bnn {
namespace {

// A counter does not print its tolerance, so its estimate bounds nothing.
Tally tally_of(const Query& query, const Legend& legend, const SolverOutput& output) {
  const std::string count = output.count.value_or("0");
  if (output.count_is_exact || count == "0") return {count, count};
  return {"0", region_size(query, legend), "", count,
          "within the tolerance that the counter was run with"};
}

bool has_objective(Format format) {
  return format == Format::Wcnf || format == Format::WcnfOld || format == Format::Opb ||
         format == Format::Ilp || format == Format::Milp;
}

// Why the solver's word "optimal" does not carry over to the witness; empty when it does.
std::string doubt_of_optimum(const SolverOutput& output, std::int64_t cost) {
  if (output.objective.value_or(cost) != cost) {
    return fmt::format("the solver's optimum is {}, but its model costs {}", *output.objective,
                       cost);
  }
  if (output.hidden_gap * static_cast<double>(cost) >= 1) {
    return fmt::format("{} also calls a solution optimal within a relative gap of {}",
                       output.source, output.hidden_gap);
  }
  return {};
}

Answer with_optimum(const Query& query, const Legend& legend, const SolverOutput& output,
                    Answer answer) {
  if (std::string doubt = doubt_of_optimum(output, answer.replay.cost.value_or(0));
      !doubt.empty()) {
    answer.reasons.push_back({.detail = std::move(doubt)});
    return answer;
  }
  answer =
      conclude(query, legend, {.evidence = Evidence::Claim, .refuted = true}, std::move(answer));
  if (output.hidden_gap > 0)
    answer.reasons.push_back({.detail = "provided that the solver's gap was not widened"});
  return answer;
}

}  // namespace

Answer interpret(const Query& query, const Legend& legend, const FormulaInfo& formula,
                 const SolverOutput& output) {
  const bool counts = query.count != Count::No;
  if (output.exhausted_models && !counts) {
    fail("{}: the output says both satisfiable and unsatisfiable; is it from several runs?",
         output.name);
  }
  Outcome outcome{output.source, Evidence::Claim};
  if (output.model) outcome.model = assignment_of(output, formula.variables);
  if (counts && (output.count || output.claim == Claim::Unsatisfiable)) {
    outcome.count = tally_of(query, legend, output);
  } else if (output.model || output.claim == Claim::Unsatisfiable) {
    outcome.refuted = !output.model;
  } else if (output.count) {
    fail("{}: the output is a count, but the formula was not written with --count", output.name);
  } else if (output.claim != Claim::Unknown) {
    fail(
        "{}: the solver says satisfiable but gives no model; let it print one (MiniSat and "
        "Glucose write it to a result file, z3 needs -model)",
        output.name);
  }

  Answer answer;
  try {
    answer = conclude(query, legend, outcome);
  } catch (const Error& error) {
    fail("{}: {}", output.name, error.what());
  }
  const auto remark = [&](bool applies, const std::string& text) {
    if (applies) answer.reasons.push_back({.detail = text});
  };
  remark(!outcome.model && !outcome.count && !outcome.refuted, "the solver did not decide");
  remark(answer.tally && answer.tally->estimate.empty() && !answer.tally->is_exact(),
         "the counter gives " + output.count.value_or("0") + " for the formula");
  remark(counts && outcome.model && !outcome.count, "the output has a model but no count");
  remark(!legend.gap && (answer.has_reason(Reason::Kind::RoundingDecides) ||
                         answer.has_reason(Reason::Kind::CountsDiffer)),
         "bnn2cnf --every-reading asks only for witnesses that hold in every runtime");
  const bool claims_optimum =
      query.minimize && has_objective(formula.format) && output.claim == Claim::Optimum;
  return answer.witness && claims_optimum ? with_optimum(query, legend, output, std::move(answer))
                                          : answer;
}

}  // namespace bnn
