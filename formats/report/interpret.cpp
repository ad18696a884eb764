#include "formats/report/interpret.hpp"

#include "lib/base/error.hpp"
#include "lib/property/region_size.hpp"

namespace bnn {
namespace {

void add_note(Answer& answer, const std::string& note) {
  answer.note += (answer.note.empty() ? "" : "; ") + note;
}

bool exceeds(const std::string& decimal, const std::string& other) {
  return decimal.size() != other.size() ? decimal.size() > other.size() : decimal > other;
}

void take_refutation(const Legend& legend, Answer& answer) {
  answer.verdict = legend.incomplete_because.empty() ? Verdict::Unsat : Verdict::Unknown;
  if (answer.verdict == Verdict::Unsat) return;
  add_note(answer, "the formula is unsatisfiable, but " + legend.incomplete_because);
}

void take_count(const Query& query, const Legend& legend, const SolverOutput& output,
                Answer& answer) {
  Answer::Tally tally{output.count.value_or("0"), region_size(query, legend)};
  tally.exact = output.count_is_exact || tally.count == "0";
  if (!tally.exact) tally.guarantee = "within the tolerance that the counter was run with";
  if (tally.exact && exceeds(tally.count, tally.region_size)) {
    fail("{}: the count {} exceeds the region's size {}; is it for another formula?", output.name,
         quote(tally.count), tally.region_size);
  }
  if (tally.count == "0") {
    take_refutation(legend, answer);
  } else {
    answer.verdict = Verdict::Sat;
    if (!legend.incomplete_because.empty()) add_note(answer, legend.incomplete_because);
  }
  if (!legend.exact_edge.empty()) {
    add_note(answer, "a knife edge is in reach and was read exactly: " + legend.exact_edge);
  }
  answer.checked = false;
  answer.tally = std::move(tally);
}

bool has_objective(Format format) {
  return format == Format::Wcnf || format == Format::WcnfOld || format == Format::Opb ||
         format == Format::Ilp || format == Format::Milp;
}

// Why the solver's word "optimal" does not carry over to the witness; empty when it does.
std::string doubt_of_optimum(const Legend& legend, const SolverOutput& output, std::int64_t cost) {
  if (output.objective.value_or(cost) != cost) {
    return fmt::format("the solver's optimum is {}, but its model costs {}", *output.objective,
                       cost);
  }
  if (output.hidden_gap * static_cast<double>(cost) >= 1) {
    return fmt::format("{} also calls a solution optimal within a relative gap of {}",
                       output.source, output.hidden_gap);
  }
  return legend.incomplete_because;
}

void take_optimum(const Legend& legend, const SolverOutput& output, Answer& answer) {
  const std::int64_t cost = answer.replay.cost.value_or(0);
  if (const std::string doubt = doubt_of_optimum(legend, output, cost); !doubt.empty()) {
    return add_note(answer, doubt);
  }
  answer.verdict = Verdict::Optimum;
  answer.lower_bound = cost;
  answer.checked = cost == 0;
  if (output.hidden_gap > 0) add_note(answer, "provided that the solver's gap was not widened");
}

void take_model(const Query& query, const Legend& legend, const FormulaInfo& formula,
                const SolverOutput& output, Answer& answer) {
  const Assignment assignment = assignment_of(output, formula.variables);
  Witness witness = decode(query, legend, assignment);
  Replay result = replay(query, witness);
  if (!result.holds()) {
    const std::optional<std::string> reason = excuse(query, legend, assignment);
    if (!reason) {
      fail("{}: the model is no witness ({}); is it cut off, damaged, or for another formula?",
           output.name, result.fault);
    }
    return add_note(answer, *reason);
  }
  answer.verdict = Verdict::Sat;
  answer.checked = true;
  answer.witness = std::move(witness);
  answer.replay = std::move(result);
  if (query.minimize && has_objective(formula.format) && output.claim == Claim::Optimum) {
    take_optimum(legend, output, answer);
  }
}

}  // namespace

Answer interpret(const Query& query, const Legend& legend, const FormulaInfo& formula,
                 const SolverOutput& output) {
  Answer answer;
  answer.source = output.source;
  const bool counts = query.count != Count::No;
  if (output.exhausted_models && !counts) {
    fail("{}: the output says both satisfiable and unsatisfiable; is it from several runs?",
         output.name);
  }
  if (output.model) take_model(query, legend, formula, output, answer);
  if (counts && (output.count || output.claim == Claim::Unsatisfiable)) {
    take_count(query, legend, output, answer);
  } else if (output.model) {
    if (counts) add_note(answer, "the output has a model but no count");
  } else if (output.claim == Claim::Unsatisfiable) {
    take_refutation(legend, answer);
  } else if (output.count) {
    fail("{}: the output is a count, but the formula was not written with --count", output.name);
  } else if (output.claim != Claim::Unknown) {
    fail(
        "{}: the solver says satisfiable but gives no model; let it print one (MiniSat and "
        "Glucose write it to a result file, z3 needs -model)",
        output.name);
  } else {
    answer.note = "the solver did not decide";
  }
  return answer;
}

}  // namespace bnn
