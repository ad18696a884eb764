// OPB, and the paper's ILP and MILP in CPLEX's LP format.
#include <bit>

#include "formats/formula/writers.hpp"
#include "lib/base/error.hpp"
#include "lib/encode/inequalities.hpp"

namespace bnn {
namespace {

// LP readers limit the length of a line; an OPB constraint must stay on one.
constexpr int kLpTermsPerLine = 12;

struct LinearSize {
  std::int64_t constraints = 0;
  std::uint64_t largest_total = 1;
};

LinearSize measure_inequalities(const Circuit& circuit, const FormulaOptions& options) {
  LinearSize size;
  std::int64_t terms = 0;
  const auto note_total = [&](const LinearForm& form) {
    std::uint64_t total = std::abs(form.constant);
    for (const Coefficient& coefficient : form.coefficients) total += std::abs(coefficient.value);
    size.largest_total = std::max(size.largest_total, total);
  };
  const auto count = [&](const LinearForm& form) {
    ++size.constraints;
    terms += std::ssize(form.coefficients);
    note_total(form);
  };
  encode_gate_inequalities(circuit, count);
  encode_assertion_inequalities(circuit, count);
  note_total(objective_form(circuit));
  if (terms > options.max_clauses) {
    fail(
        "the formula would have {} terms, over the limit of {}; narrow the query or raise "
        "--max-clauses",
        terms, options.max_clauses);
  }
  return size;
}

void write_terms(const LinearForm& form, bool wrap, FormulaText& text) {
  int count = 0;
  for (const auto& [var, value] : form.coefficients) {
    text << (value < 0 ? "" : "+") << value << " x" << Lit(var);
    if (wrap && ++count % kLpTermsPerLine == 0) text << "\n ";
  }
}

// A real y for each sum, and a real z for each threshold on it: the batch norm, reduced to its
// exact threshold, so that no rounding is left. The sign of z is two conditional constraints.
// z is doubled, which makes it an odd integer and so keeps it away from 0.
void write_mixed_gates(const Circuit& circuit, FormulaText& text) {
  LinearForm form;
  for_each_row(circuit, [&](const LinearSum& sum, std::span<const Gate> gates) {
    const Lit y(gates.front().out);
    form.assign(sum.terms, 1);
    text << " ";
    write_terms(form, true, text);
    text << "-1 y" << y << "= " << -form.constant << "\n";
    for (const Gate& gate : gates) {
      const Lit out(gate.out);
      const std::int64_t bound = sum.reduced(gate.bound);
      text << " +2 y" << y << "-1 z" << out << "= " << 2 * bound - 1 << "\n";
      text << " +1 z" << out << "-" << 2 * bound << " x" << out << ">= " << 1 - 2 * bound << "\n";
      text << " +1 z" << out << "-" << 2 * (sum.total - bound + 1) << " x" << out << "<= -1\n";
      for (int line = 0; line < 3; ++line) text.end_constraint();
    }
  });
}

}  // namespace

void write_opb(const Circuit& circuit, const FormulaOptions& options, FormulaText& text) {
  const LinearSize size = measure_inequalities(circuit, options);
  const std::int64_t variables = unit_variable(circuit).number;
  text.set_size(variables, size.constraints);
  text << "* #variable= " << variables << " #constraint= " << size.constraints
       << " #equal= 0 intsize= " << static_cast<std::int64_t>(std::bit_width(size.largest_total))
       << "\n";
  if (circuit.objective) {
    text << "min: ";
    write_terms(objective_form(circuit), false, text);
    text << ";\n";
  }
  const auto write = [&](const LinearForm& form) {
    write_terms(form, false, text);
    text << ">= " << -form.constant << " ;\n";
    text.end_constraint();
  };
  encode_gate_inequalities(circuit, write);
  encode_assertion_inequalities(circuit, write);
}

void write_lp(const Circuit& circuit, const FormulaOptions& options, FormulaText& text) {
  const bool mixed = options.format == Format::Milp;
  std::int64_t constraints = measure_inequalities(circuit, options).constraints;
  std::int64_t variables = unit_variable(circuit).number;
  if (mixed) {
    constraints = 0;
    encode_assertion_inequalities(circuit, [&](const LinearForm&) { ++constraints; });
    for_each_row(circuit, [&](const LinearSum&, std::span<const Gate> gates) {
      constraints += 1 + 3 * std::ssize(gates);
      variables += 1 + std::ssize(gates);
    });
  }
  text.set_size(variables, constraints);

  text << "Minimize\n cost: ";
  write_terms(objective_form(circuit), true, text);
  text << "\nSubject To\n";
  const auto write = [&](const LinearForm& form) {
    text << " ";
    write_terms(form, true, text);
    text << ">= " << -form.constant << "\n";
    text.end_constraint();
  };
  if (mixed) {
    write_mixed_gates(circuit, text);
  } else {
    encode_gate_inequalities(circuit, write);
  }
  encode_assertion_inequalities(circuit, write);
  if (mixed) {
    text << "Bounds\n";
    for (const Block& block : circuit.blocks) {
      for (const Gate& gate : block.gates) text << " z" << Lit(gate.out) << "free\n";
    }
  }
  text << "Binary\n";
  for (Var var{1}; var <= unit_variable(circuit); ++var.number) text << " x" << Lit(var) << "\n";
  text << "End\n";
}

}  // namespace bnn
