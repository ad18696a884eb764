#include "formats/proof/veripb_writer.hpp"

#include <algorithm>
#include <charconv>

namespace bnn {
namespace {

constexpr std::size_t kTextBuffer = 1 << 18;
constexpr std::size_t kLongestInteger = 24;

}  // namespace

InequalityText::InequalityText(ByteSink& sink) : sink_(sink), buffer_(kTextBuffer) {}

void InequalityText::flush() { sink_.write({buffer_.data(), std::exchange(used_, 0)}); }

char* InequalityText::room(std::size_t bytes) {
  if (used_ + bytes > kTextBuffer) flush();
  return buffer_.data() + used_;
}

void InequalityText::put(std::string_view text) {
  std::copy(text.begin(), text.end(), room(text.size()));
  used_ += text.size();
}

void InequalityText::put(std::int64_t number) {
  char* end = room(kLongestInteger);
  end = std::to_chars(end, end + kLongestInteger, number).ptr;
  *end++ = ' ';
  used_ = end - buffer_.data();
}

void InequalityText::put(pb::Literal literal) {
  std::int64_t number = literal.variable();
  char letter = 'x';
  if (number > formula_variables) {
    number -= formula_variables;
    letter = number < std::ssize(circuit_numbers) && circuit_numbers[number] != 0 ? 'y' : 'z';
    if (letter == 'y') number = circuit_numbers[number];
  }
  char* end = room(2);
  if (literal.negated()) *end++ = '~';
  *end++ = letter;
  used_ = end - buffer_.data();
  put(number);
}

void InequalityText::put(const pb::Inequality& inequality) {
  for (const auto& [coefficient, literal] : inequality.terms) {
    put(coefficient);
    put(literal);
  }
  put(">= ");
  put(inequality.degree);
  put(";");
}

void write_network_opb(const Query& query, const LogitWindows& windows, OpbSize size,
                       ByteSink& sink) {
  struct Lines final : pb::FormulaSink {
    explicit Lines(ByteSink& sink) : text(sink) {}
    void require(const pb::Inequality& inequality) override {
      text.put(inequality);
      text.put("\n");
    }
    InequalityText text;
  } lines(sink);
  lines.text.put(
      fmt::format("* #variable= {} #constraint= {}\n", size.variables, size.inequalities));
  pb::translate(query, windows, lines);
  lines.text.flush();
}

void write_network_opb(const Query& query, const LogitWindows& windows, ByteSink& sink) {
  struct : pb::FormulaSink {
    void require(const pb::Inequality& /*inequality*/) override {}
  } nowhere;
  const pb::Outline outline = pb::translate(query, windows, nowhere);
  write_network_opb(query, windows, {outline.variables, outline.inequalities}, sink);
}

void VeriPbWriter::start(const pb::Outline& formula) {
  formula_size_ = {formula.variables, formula.inequalities};
  text_.formula_variables = formula.variables;
  text_.put(fmt::format("pseudo-Boolean proof version 1.2\nf {}\n", formula.inequalities));
}

void VeriPbWriter::name(Var variable, std::int32_t number) {
  const std::size_t place = variable.number - text_.formula_variables;
  text_.circuit_numbers.resize(std::max(text_.circuit_numbers.size(), place + 1));
  text_.circuit_numbers[place] = number;
}

void VeriPbWriter::rup(const pb::Inequality& inequality) {
  text_.put("rup ");
  text_.put(inequality);
  text_.put("\n");
}

void VeriPbWriter::red(const pb::Inequality& inequality, pb::Literal witness) {
  text_.put("red ");
  text_.put(inequality);
  text_.put(" ");
  text_.put(pb::Literal::of(witness.variable()));
  text_.put(witness.negated() ? "-> 0\n" : "-> 1\n");
}

void VeriPbWriter::pol(std::span<const pb::Operation> operations) {
  using Kind = pb::Operation::Kind;

  text_.put("pol ");
  for (const auto& [kind, number] : operations) {
    if (kind == Kind::Axiom) {
      text_.put(pb::Literal{static_cast<std::uint32_t>(number)});
    } else if (kind == Kind::Add) {
      text_.put("+ ");
    } else {
      text_.put(number);
      if (kind != Kind::Push) text_.put(kind == Kind::Multiply ? "* " : "d ");
    }
  }
  text_.put("\n");
}

void VeriPbWriter::erase(std::span<const pb::Id> ids) {
  text_.put("del id ");
  for (const pb::Id id : ids) text_.put(id);
  text_.put("\n");
}

void VeriPbWriter::contradiction(pb::Id id) { text_.put(fmt::format("c {}\n", id)); }

}  // namespace bnn
