// Version 2.0's grammar has no exponents, no chains of comparisons, and neither true nor false.
#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cmath>

#include "formats/stream/text.hpp"
#include "formats/vnnlib/vnnlib.hpp"

namespace bnn {

namespace {

DeclaredTensor tensor_of(const OnnxPort& port, std::string name) {
  Shape shape = port.shape.value_or(Shape());
  std::replace(shape.begin(), shape.end(), kSymbolicSize, std::int64_t{1});
  return {std::move(name), std::move(shape)};
}

DeclaredNetwork network_of(const OnnxSignature& signature, const std::string& suffix) {
  DeclaredNetwork network{"N" + suffix, tensor_of(signature.input, "X" + suffix)};
  network.used_output = signature.chosen;
  for (int number = 0; number < signature.outputs.size(); ++number) {
    std::string name = "Y" + suffix;
    if (number != signature.chosen) name += fmt::format("_{}", number);
    network.outputs.push_back(tensor_of(signature.outputs[number], name));
  }
  return network;
}

class VnnlibWriter {
 public:
  void declare(DeclaredNetwork network) {
    text_ += fmt::format("(declare-network {}\n  (declare-input {})", network.name,
                         network.input.declaration());
    for (const DeclaredTensor& output : network.outputs) {
      text_ += fmt::format("\n  (declare-output {})", output.declaration());
    }
    text_ += ")\n";
    networks_.push_back(std::move(network));
  }

  void add(const Assertion& assertion) {
    text_ += "(assert ";
    append(assertion);
    text_ += ")\n";
  }

  std::string finish() && { return std::move(text_); }

 private:
  std::string name_of(const Operand& operand) const {
    const DeclaredNetwork& network = networks_[operand.side];
    const bool is_input = operand.kind == Operand::Kind::Input;
    return (is_input ? network.input : network.output()).element(operand.index);
  }

  std::string comparison_text(const Comparison& comparison) const {
    const char* equal = comparison.strict ? "" : "=";
    if (!comparison.sum.empty()) {
      std::string terms;
      for (const auto& [input, sign] : comparison.sum)
        terms += sign > 0 ? " " + name_of(input) : " (- " + name_of(input) + ")";
      return fmt::format("(>{} (+{}) {})", equal, terms, vnnlib_number(comparison.offset));
    }
    if (!comparison.left) {
      return fmt::format("(<{} {} {})", equal, name_of(*comparison.right),
                         vnnlib_number(0 - comparison.offset));
    }
    const std::string left = name_of(*comparison.left), offset = vnnlib_number(comparison.offset);
    if (!comparison.right) return fmt::format("(>{} {} {})", equal, left, offset);
    const std::string right = name_of(*comparison.right);
    if (comparison.offset == 0) return fmt::format("(>{} {} {})", equal, left, right);
    return fmt::format("(>{} (- {} {}) {})", equal, left, right, offset);
  }

  void append(const Assertion& assertion) {
    const bool all = assertion.kind == Assertion::Kind::All;
    if (assertion.kind == Assertion::Kind::Compare) {
      text_ += comparison_text(assertion.comparison);
    } else if (assertion.parts.empty()) {
      // A comparison needs a variable to have a type.
      text_ += fmt::format("({} (* 0.0 {}) 0.0)", all ? ">=" : ">", networks_[0].input_name(0));
    } else {
      text_ += all ? "(and" : "(or";
      for (const Assertion& part : assertion.parts) {
        text_ += "\n  ";
        append(part);
      }
      text_ += ")";
    }
  }

  std::string text_ = "(vnnlib-version <2.0>)\n";
  std::vector<DeclaredNetwork> networks_;
};

}  // namespace

std::string vnnlib_number(double value) {
  std::array<char, 400> digits{};  // the longest double takes 327
  char* end = std::to_chars(digits.begin(), digits.end(), value, std::chars_format::fixed).ptr;
  return std::string(digits.data(), end) + (value == std::trunc(value) ? ".0" : "");
}

std::string vnnlib_text(const Assertions& assertions, const std::vector<OnnxSignature>& networks,
                        const std::vector<InputOrder>& orders) {
  VnnlibWriter writer;
  for (std::size_t side = 0; side < networks.size(); ++side) {
    writer.declare(network_of(networks[side], side == 0 ? "" : "2"));
  }
  for (int input = 0; networks.size() == 2 && input < assertions.spread.size(); ++input) {
    const InputOrder order = orders.empty() ? InputOrder{} : orders[input];
    for (const int side : {0, 1}) {
      const bool is_upper = order.sign == (side == 1 ? 1 : -1);
      if (!is_upper && std::isinf(assertions.spread[input])) continue;
      writer.add({Assertion::Kind::Compare,
                  {Operand{Operand::Kind::Input, side, input},
                   Operand{Operand::Kind::Input, 1 - side, input},
                   is_upper ? 0 : 0 - assertions.spread[input], is_upper && order.strict}});
    }
  }
  const bool all = assertions.formula.kind == Assertion::Kind::All;
  for (const Assertion& part : all ? assertions.formula.parts : std::vector{assertions.formula}) {
    writer.add(part);
  }
  return std::move(writer).finish();
}

}  // namespace bnn
