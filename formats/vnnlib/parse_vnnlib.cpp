// Formulas are read in one pass, straight into Assertion: `not` is carried inward as a flag.
#include <algorithm>
#include <cmath>

#include "formats/stream/input.hpp"
#include "formats/stream/text.hpp"
#include "formats/vnnlib/linear.hpp"
#include "formats/vnnlib/vnnlib.hpp"
#include "lib/base/control.hpp"

namespace bnn {

namespace {

constexpr std::uint64_t kMostVnnlibBytes = 1 << 28;
// How the query of a version 1 archive starts. It declares one output, whatever the graph has.
constexpr std::string_view kArchivedStart =
    "(vnnlib-version <2.0>)\n(declare-network N\n  (declare-input X Real [";

Assertion::Kind group_kind(bool all) { return all ? Assertion::Kind::All : Assertion::Kind::Any; }

class FormulaReader {
 public:
  FormulaReader(VnnlibTokens& tokens, Declarations& declarations, Vnnlib& file)
      : tokens_(tokens), declarations_(declarations), file_(file) {}

  // Adds the next formula, or its negation, to the group.
  void read_into(Assertion& group, bool negated) {
    if (!tokens_.accept('(')) {
      const std::string_view word = tokens_.word();
      if (word != "true" && word != "false") {
        tokens_.refuse("expected a comparison in parentheses, but found '{}'", excerpt(word));
      }
      group.parts.push_back({group_kind((word == "true") != negated)});
      return;
    }
    throw_if_stopped();
    const std::string_view symbol = tokens_.word();
    if (symbol == "not") {
      read_into(group, !negated);
      return tokens_.expect(')');
    }
    const bool unequal = symbol == "!=" || symbol == "distinct";
    const bool any = symbol == "or" || symbol == "=>" || unequal;
    Assertion inner{group_kind(any == negated)};
    Assertion& target = inner.kind == group.kind ? group : inner;
    if (symbol == "and" || symbol == "or") {
      while (!tokens_.accept(')')) read_into(target, negated);
    } else if (symbol == "=>") {
      read_into(target, !negated);
      read_into(target, negated);
      tokens_.expect(')');
    } else {
      read_comparisons(target, unequal ? "=" : symbol, negated != unequal, !unequal);
    }
    if (&target != &inner) return;
    group.parts.push_back(std::move(inner.parts.size() == 1 ? inner.parts.front() : inner));
  }

 private:
  void read_comparisons(Assertion& group, std::string_view symbol, bool negated, bool may_chain) {
    const bool equal = symbol == "=" || symbol == "==";
    const bool strict = symbol == "<" || symbol == ">";
    if (!equal && !strict && symbol != "<=" && symbol != ">=") {
      tokens_.refuse("found '{}'; expected and, or, not or a comparison", excerpt(symbol));
    }
    const auto add = [&](const VnnlibTerm& larger, const VnnlibTerm& smaller) {
      group.parts.push_back(negated ? compare_terms(smaller, larger, !strict, tokens_, file_)
                                    : compare_terms(larger, smaller, strict, tokens_, file_));
    };
    VnnlibTerm left = read_term(tokens_, declarations_);
    do {
      VnnlibTerm right = read_term(tokens_, declarations_);
      if (equal || symbol.front() == '>') add(left, right);
      if (equal || symbol.front() == '<') add(right, left);
      left = std::move(right);
    } while (may_chain && !tokens_.accept(')'));
    if (!may_chain) tokens_.expect(')');
  }

  VnnlibTokens& tokens_;
  Declarations& declarations_;
  Vnnlib& file_;
};

bool ties_inputs(const Assertion& assertion) {
  const Comparison& comparison = assertion.comparison;
  return comparison.left && comparison.right && comparison.left->kind == Operand::Kind::Input;
}

bool mentions_output(const Assertion& assertion) {
  const auto& operand =
      assertion.comparison.left ? assertion.comparison.left : assertion.comparison.right;
  return (operand && operand->kind == Operand::Kind::Output) ||
         std::any_of(assertion.parts.begin(), assertion.parts.end(), mentions_output);
}

void refuse_remaining_ties(const Assertion& assertion, const std::string& name) {
  if (ties_inputs(assertion)) {
    fail("{}, line {}: the two networks' inputs may be compared only outside every 'or'", name,
         assertion.comparison.line);
  }
  for (const Assertion& part : assertion.parts) refuse_remaining_ties(part, name);
}

// Moves the bounds on the difference of the two networks' inputs out of the formula.
void extract_spread(Vnnlib& file) {
  const int count = file.networks.front().input.size;
  std::array<std::vector<double>, 2> below;  // how far this side may lie below the other
  below.fill(std::vector<double>(count, INFINITY));
  std::vector<InputOrder> orders(count);
  std::vector<int> lines(count);
  for (const Assertion& part : file.assertions.formula.parts) {
    if (!ties_inputs(part)) continue;
    const Comparison& tie = part.comparison;
    // NaN is equal to nothing, so any other tie fails the tests below.
    double& bound = below[tie.left->side][tie.left->index];
    bound = (tie.strict && tie.offset != 0) || tie.offset > 0
                ? NAN
                : std::min(bound, std::abs(tie.offset));
    orders[tie.left->index].strict |= tie.strict;
    lines[tie.left->index] = tie.line;
  }
  for (int input = 0; input < count; ++input) {
    double &first = below[0][input], &second = below[1][input];
    if (first == second && !orders[input].strict) continue;
    orders[input].sign = second == 0 && first > 0 ? 1 : first == 0 && second > 0 ? -1 : 0;
    first = std::max(first, second);
    if (orders[input].sign != 0) continue;
    fail(
        "{}, line {}: the two networks' inputs must be equal or in order, or their difference must "
        "lie between -d and d with both ends included",
        file.name, lines[input]);
  }
  if (std::ranges::any_of(orders, &InputOrder::sign)) file.orders = std::move(orders);
  std::erase_if(file.assertions.formula.parts, ties_inputs);
  refuse_remaining_ties(file.assertions.formula, file.name);
  file.assertions.spread = std::move(below[0]);
}

}  // namespace

Vnnlib parse_vnnlib(std::string_view text, const std::string& name) {
  Vnnlib file{
      .name = name,
      .uses_default_output = text.starts_with(kArchivedStart) && name.ends_with("query.vnnlib")};
  VnnlibTokens tokens(text, name);
  Declarations declarations(tokens);
  FormulaReader formulas(tokens, declarations, file);
  while (!tokens.at_end()) {
    tokens.expect('(');
    const std::string_view command = tokens.word();
    if (command == "assert") {
      formulas.read_into(file.assertions.formula, false);
      tokens.expect(')');
    } else if (command == "declare-const") {
      declarations.read_constant();
    } else if (command == "declare-network") {
      declarations.read_network();
    } else if (command == "vnnlib-version") {
      const std::string_view version = tokens.word();
      if (!version.starts_with("<2.") && !version.starts_with("<1.")) {
        tokens.refuse("found the version '{}'; <1.0> and <2.0> are supported", excerpt(version));
      }
      tokens.expect(')');
    } else if (command.starts_with("set-") || command.starts_with("get-") ||
               command == "check-sat" || command == "exit") {
      tokens.skip_list();
    } else {
      tokens.refuse("found '{}'; expected assert or a declaration", excerpt(command));
    }
  }
  file.networks = declarations.finish(name);
  if (!mentions_output(file.assertions.formula)) {
    fail("{}: no assertion mentions an output; the file may be cut off", name);
  }
  if (file.networks.size() == 2) extract_spread(file);
  return file;
}

Vnnlib read_vnnlib(const std::filesystem::path& path) {
  return parse_vnnlib(read_file(path, kMostVnnlibBytes), path.string());
}

}  // namespace bnn
