#include "formats/solver_output/solver_output.hpp"

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>

#include "formats/solver_output/solution_file.hpp"
#include "formats/stream/text.hpp"
#include "lib/base/error.hpp"

namespace bnn {
namespace {

using Ending = PrintedModel::Ending;

std::optional<Claim> claim_named(std::string_view status) {
  if (status.starts_with("r=")) status.remove_prefix(2);  // MiniSatCS
  if (status == "SATISFIABLE" || status == "SAT") return Claim::Satisfiable;
  if (status == "UNSATISFIABLE" || status == "UNSAT") return Claim::Unsatisfiable;
  if (status == "OPTIMUM FOUND" || status == "OPTIMUM") return Claim::Optimum;
  constexpr std::array kUndecided = {"UNKNOWN", "INDETERMINATE", "INDET", "UNSUPPORTED"};
  if (std::find(kUndecided.begin(), kUndecided.end(), status) != kUndecided.end()) {
    return Claim::Unknown;
  }
  return std::nullopt;
}

bool is_decimal(std::string_view word) {
  return !word.empty() && word.find_first_not_of("0123456789") == std::string_view::npos;
}

// The competitions' `s`, `v`, `o` and `c` lines, and MiniSat's bare ones. Others are chatter.
class OutputReader {
 public:
  explicit OutputReader(Scanner& scanner) : scanner_(scanner) { output_.name = scanner.name(); }

  SolverOutput read() && {
    scanner_.skip_byte_order_mark();
    if (scanner_.skip_space() == Scanner::kEnd) {
      fail("{}: the solver's output is empty; did the solver run to its end?", output_.name);
    }
    while (scanner_.skip_space() != Scanner::kEnd) read_line();
    if (!has_status_ && !output_.model && !output_.count) {
      fail("{}: found no verdict such as 's SATISFIABLE'; the output is cut off or no solver's",
           output_.name);
    }
    if (output_.claim == Claim::Unsatisfiable) settle_unsatisfiable();
    return std::move(output_);
  }

 private:
  bool take(std::string_view tag) {
    const std::string_view text = scanner_.ahead(tag.size() + 1);
    if (!text.starts_with(tag)) return false;
    if (text.size() > tag.size() && static_cast<unsigned char>(text[tag.size()]) > ' ')
      return false;
    scanner_.advance(tag.size());
    scanner_.skip_blanks();
    return true;
  }

  bool at_literal() {
    std::string_view text = scanner_.ahead(16).substr(0, 16);
    text = text.substr(0, text.find_first_of(" \t\r\n"));
    return is_decimal(text.substr(text.starts_with('-') ? 1 : 0));
  }

  void read_line() {
    if (take("c")) return read_comment();
    if (take("v") || at_literal()) return read_model_line();
    model_is_open_ = false;
    if (take("s")) return read_status();
    if (take("o")) {
      output_.objective = objective_value(scanner_, scanner_.word());
      scanner_.skip_line();
      return;
    }
    const std::string line = rest_of_line(scanner_);
    if (line.starts_with("p cnf ") || line.starts_with("p wcnf ")) {
      fail("{}: this is a formula; pass what a solver prints for it", output_.name);
    }
    if (const std::optional<Claim> claim = claim_named(line)) return set_claim(*claim);
    if (!has_status_) has_status_ = read_named_solution(line, scanner_, output_);
  }

  void read_comment() {
    if (take("s")) {
      const bool exact = take("exact");
      if ((exact || take("approx")) && take("arb") && take("int")) return read_count(exact);
    } else if (take("UNKNOWN")) {
      has_status_ = true;  // CaDiCaL
    } else if (take("Answer:")) {
      model_is_open_ = false;  // clasp
    } else if (take("Models") && take(":")) {
      // clasp; it writes "1+" unless it has seen them all.
      if (const std::string_view count = scanner_.word(); is_decimal(count)) output_.count = count;
      return end_count_line();
    } else if (take("caught") && take("signal")) {
      // Kissat and CaDiCaL. Told to stop, they have not decided; any other signal is a crash.
      const std::int64_t signal = parse_integer(scanner_.word()).value_or(0);
      has_status_ |= signal == SIGINT || signal == SIGTERM || signal == SIGALRM;
    } else {
      read_quoted_header();
    }
    scanner_.skip_line();
  }

  // "found 'p cnf 3 4' header" and the like, or CryptoMiniSat's "-- header says num vars: 3".
  void read_quoted_header() {
    const auto note = [&](std::set<std::int64_t>& counts) {
      const std::string_view word = scanner_.word();
      if (const auto count = parse_integer(word.substr(0, word.find('\'')))) counts.insert(*count);
    };
    if (take("found") || take("parsed")) {
      take("header");
      if (!take("'p") || !take("cnf")) return;
      note(output_.header_variables);
      note(output_.header_clauses);
    } else if (take("--") && take("header") && take("says") && take("num")) {
      if (take("vars:")) note(output_.header_variables);
      if (take("clauses:")) note(output_.header_clauses);
    }
  }

  void end_count_line() {
    if (!scanner_.skip_line()) scanner_.refuse("the count's line has no end; it is cut off");
  }

  void read_status() {
    if (take("SOLUTIONS")) return read_count(true);  // picosat --all
    if (take("mc") || take("pmc")) return read_count(false);
    const std::string status = rest_of_line(scanner_);
    const std::optional<Claim> claim = claim_named(status);
    if (!claim) fail("{}: {} is no verdict; is it cut off?", output_.name, quote(status));
    if (claim == Claim::Satisfiable) ++satisfiable_lines_;
    set_claim(*claim);
  }

  void read_count(bool exact) {
    std::string count(scanner_.word());
    if (!is_decimal(count) || count.size() == Scanner::kLongestWord) {
      scanner_.refuse(fmt::format("expected a count, found {}", quote(count)));
    }
    count.erase(0, std::min(count.find_first_not_of('0'), count.size() - 1));
    if (output_.count && output_.count != count) scanner_.refuse("found two different counts");
    end_count_line();
    output_.count_is_exact = exact || (output_.count && output_.count_is_exact);
    output_.count = std::move(count);
    output_.source = "counter";
  }

  void set_claim(Claim claim) {
    has_status_ = true;
    if (claim == Claim::Unknown || claim == output_.claim) return;
    if (output_.claim == Claim::Satisfiable && claim == Claim::Unsatisfiable) {
      output_.exhausted_models = satisfiable_lines_ > 0 && !output_.count;
      if (!output_.exhausted_models) contradiction();
    } else if (output_.claim != Claim::Unknown &&
               (claim == Claim::Unsatisfiable || output_.claim == Claim::Unsatisfiable)) {
      contradiction();
    }
    if (output_.claim != Claim::Optimum) output_.claim = claim;
  }

  void read_model_line() {
    if (!model_is_open_) output_.model.emplace();
    PrintedModel& model = *output_.model;
    bool blank_at_end = true;
    for (std::string_view word; !(word = scanner_.word()).empty();) {
      if (!model.add(word)) {
        scanner_.refuse(fmt::format("the model is cut off or damaged at {}", quote(word)));
      }
      blank_at_end = scanner_.peek() == ' ';
    }
    const bool closed = model.ending == Ending::Certain;
    if (scanner_.skip_line() && !closed) {
      // z3 prints one line, with a blank in place of the 0.
      const bool like_z3 = blank_at_end && !model_is_open_;
      model.ending = like_z3 || model.named ? Ending::Unmarked : Ending::Line;
    }
    model_is_open_ = !closed || model.may_be_bits;
  }

  void settle_unsatisfiable() {
    if (output_.exhausted_models) {
      output_.claim = Claim::Satisfiable;
      output_.count = std::to_string(satisfiable_lines_);
    } else if (output_.model || output_.count.value_or("0") != "0") {
      contradiction();
    }
  }

  [[noreturn]] void contradiction() const {
    fail("{}: the output says both satisfiable and unsatisfiable; is it from several runs?",
         output_.name);
  }

  Scanner& scanner_;
  SolverOutput output_;
  bool has_status_ = false;
  bool model_is_open_ = false;
  std::int64_t satisfiable_lines_ = 0;
};

std::vector<std::int32_t> literals_of_bits(std::string_view bits) {
  std::vector<std::int32_t> literals;
  for (const char bit : bits) {
    const auto number = static_cast<std::int32_t>(literals.size() + 1);
    literals.push_back(bit == '1' ? number : -number);
  }
  return literals;
}

// MaxSAT solvers leave out the final 0. From others, that is a model cut off at a line's end.
bool has_proper_end(const SolverOutput& output) {
  const Ending ending = output.model->ending;
  if (ending != Ending::Line) return ending != Ending::None;
  return output.objective || output.claim == Claim::Optimum;
}

}  // namespace

SolverOutput read_solver_output(Scanner& scanner) { return OutputReader(scanner).read(); }

void refuse_other_formula(const SolverOutput& output, std::int64_t variables,
                          std::int64_t clauses) {
  const auto expect = [&](const std::set<std::int64_t>& counts, std::int64_t own,
                          const char* what) {
    for (const std::int64_t count : counts) {
      if (count == own) continue;
      fail(
          "{}: the solver read {} {}, but the map's formula has {}; this log is for another "
          "formula",
          output.name, count, what, own);
    }
  };
  expect(output.header_variables, variables, "variables");
  expect(output.header_clauses, clauses, "clauses");
}

Assignment assignment_of(const SolverOutput& output, std::int64_t variables) {
  invariant(output.model.has_value());
  const PrintedModel& model = *output.model;
  const bool as_bits =
      model.may_be_bits && (std::ssize(model.bits) == variables || !model.may_be_literals ||
                            model.ending != Ending::Certain);
  const std::vector<std::int32_t> from_bits = literals_of_bits(as_bits ? model.bits : "");
  const std::vector<std::int32_t>& literals = as_bits ? from_bits : model.literals;
  if (std::ssize(literals) < variables && !has_proper_end(output)) {
    fail("{}: the model is cut off after {} of {} variables", output.name, literals.size(),
         variables);
  }
  Assignment assignment;
  for (const std::int32_t literal : literals) {
    if (std::abs(literal) > variables) {
      fail("{}: the model has variable {}, but the formula only {}; is it for another formula?",
           output.name, std::abs(literal), variables);
    }
    const Lit lit = Lit::from_dimacs(literal);
    if (assignment.holds(~lit)) {
      fail("{}: the model makes variable {} both true and false", output.name, std::abs(literal));
    }
    assignment.set(lit);
  }
  for (std::int32_t number = 1; model.zeros_left_out && number <= variables; ++number) {
    if (!assignment.value(Lit(Var{number}))) assignment.set(~Lit(Var{number}));
  }
  return assignment;
}

}  // namespace bnn
