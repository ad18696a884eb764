#include "lib/encode/inequalities.hpp"

namespace bnn {

void LinearForm::add(Lit lit, std::int64_t weight) {
  if (lit.negated()) constant += weight;
  if (weight != 0) coefficients.push_back({lit.var(), lit.negated() ? -weight : weight});
}

void LinearForm::assign(const std::vector<Term>& terms, std::int64_t sign) {
  coefficients.clear();
  constant = 0;
  for (const Term& term : terms) add(term.lit, sign * term.weight);
}

void encode_gate_inequalities(const Circuit& circuit, const InequalitySink& sink) {
  LinearForm form;
  for_each_row(circuit, [&](const LinearSum& sum, std::span<const Gate> gates) {
    for (const Gate& gate : gates) {
      const std::int64_t bound = sum.reduced(gate.bound);
      if (bound > 0) {
        form.assign(sum.terms, 1);
        form.add(Lit(gate.out), -bound);
        sink(form);
      }
      if (bound <= sum.total) {
        form.assign(sum.terms, -1);
        form.add(Lit(gate.out), sum.total - bound + 1);
        form.constant += bound - 1;
        sink(form);
      }
    }
  });
}

void encode_assertion_inequalities(const Circuit& circuit, const InequalitySink& sink) {
  LinearForm form;
  const auto require_any = [&](const std::vector<Term>& terms) {
    form.assign(terms, 1);
    --form.constant;
    sink(form);
  };
  const Lit one(unit_variable(circuit));
  require_any({{one}});
  for_each_order_clause(circuit.legend, [&](Lit a, Lit b) { require_any({{a}, {b}}); });
  for (const Lit lit : circuit.requirements()) {
    if (lit != kTrue) require_any({{lit == kFalse ? ~one : lit}});
  }
}

LinearForm objective_form(const Circuit& circuit) {
  LinearSum sum;
  sum.assign_terms(circuit.objective.value_or(std::vector<Term>()));
  LinearForm form;
  form.assign(sum.terms, sum.divisor);
  form.coefficients.push_back({unit_variable(circuit), form.constant + sum.offset});
  form.constant = 0;
  return form;
}

}  // namespace bnn
