#include "formats/vnnlib/declarations.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/onnx/element_type.hpp"
#include "formats/stream/text.hpp"

namespace bnn {

namespace {

constexpr int kMostVariables = 1 << 22;
constexpr int kMostOutputs = 1000;  // tensors of one network

std::optional<Operand> numbered_variable(std::string_view word) {
  if (!word.starts_with("X_") && !word.starts_with("Y_")) return std::nullopt;
  const auto index = parse_integer(word.substr(2));
  if (!index || *index < 0 || *index >= kMostVariables) return std::nullopt;
  return Operand{word[0] == 'X' ? Operand::Kind::Input : Operand::Kind::Output, 0,
                 static_cast<int>(*index)};
}

OnnxType read_type(VnnlibTokens& tokens, bool allows_integers) {
  const std::string name = lower_case(tokens.word());
  if (name == "real") return {};
  const OnnxElement* type = element_named(name);
  if (type == nullptr ||
      (type->code != OnnxType::Float && !(type->is_integer() && allows_integers))) {
    tokens.refuse("the type '{}' is not supported; declare it as Real", excerpt(name));
  }
  return type->code;
}

}  // namespace

std::string DeclaredTensor::declaration() const {
  return fmt::format("{} {} [{}]", name, type == OnnxType{} ? "real" : element_type(type).name,
                     fmt::join(shape, ","));
}

std::string DeclaredTensor::element(int index) const {
  Shape indices(shape.size());
  for (std::size_t axis = indices.size(); axis-- > 0;) {
    indices[axis] = index % shape[axis];
    index /= static_cast<int>(shape[axis]);
  }
  return shape.empty() ? name : fmt::format("{}[{}]", name, fmt::join(indices, ","));
}

std::string DeclaredNetwork::onnx_output(int number) const {
  const std::string& stated = outputs[number].onnx_name;
  return stated.empty() ? fmt::format("#{}", number) : stated;
}

std::string DeclaredNetwork::input_name(int index) const {
  return name.empty() ? fmt::format("X_{}", index) : input.element(index);
}

void Declarations::read_constant() {
  const std::string_view word = tokens_.word();
  const auto operand = numbered_variable(word);
  if (!networks_.empty()) tokens_.refuse("declare-const cannot go with declare-network");
  if (!operand) {
    tokens_.refuse(
        "found the variable '{}'; inputs are X_0, X_1, ... and outputs Y_0, Y_1, ..., "
        "at most {} of each",
        excerpt(word), kMostVariables);
  }
  read_type(tokens_, false);
  tokens_.expect(')');
  std::vector<bool>& declared = constants_[static_cast<int>(operand->kind)];
  if (operand->index >= declared.size()) declared.resize(operand->index + 1);
  declared[operand->index] = true;
}

Shape Declarations::read_brackets(std::string_view word) const {
  if (!word.starts_with('[') || !word.ends_with(']')) {
    tokens_.refuse("expected numbers in brackets, such as [1,28], but found '{}'", excerpt(word));
  }
  const std::string_view inside = trim(word.substr(1, word.size() - 2));
  Shape numbers;
  if (inside.empty()) return numbers;
  for (const std::string_view piece : split(inside, ',')) {
    numbers.push_back(parse_integer(piece).value_or(-1));
    if (numbers.back() < 0) tokens_.refuse("'{}' is no index or size", excerpt(piece));
  }
  return numbers;
}

void Declarations::read_tensor(DeclaredTensor& tensor) {
  if (tensor.size > 0) tokens_.refuse("a network may have only one input");
  const std::string_view name = tokens_.word();
  for (const DeclaredNetwork& network : networks_) {
    const auto is_named = [&](const DeclaredTensor& other) { return other.name == name; };
    if (is_named(network.input) || std::ranges::any_of(network.outputs, is_named)) {
      tokens_.refuse("'{}' is declared twice", excerpt(name));
    }
  }
  tensor.name = name;
  tensor.type = read_type(tokens_, true);
  tensor.shape = read_brackets(tokens_.word());
  tensor.size = 1;
  for (const std::int64_t axis : tensor.shape) {
    if (axis == 0 || axis > kMostVariables / tensor.size) {
      tokens_.refuse("'{}' must have from 1 to {} values", excerpt(name), kMostVariables);
    }
    tensor.size *= static_cast<int>(axis);
  }
  if (tokens_.accept(')')) return;
  const std::string_view quoted = tokens_.word();
  if (quoted.size() < 3 || !quoted.starts_with('"')) {
    tokens_.refuse("expected ')' or an ONNX name in double quotes, but found '{}'",
                   excerpt(quoted));
  }
  tensor.onnx_name = quoted.substr(1, quoted.size() - 2);
  tokens_.expect(')');
}

void Declarations::read_network() {
  if (!constants_[0].empty() || !constants_[1].empty()) {
    tokens_.refuse("declare-network cannot go with declare-const");
  }
  if (networks_.size() == 2) tokens_.refuse("a third network; at most two are supported");
  DeclaredNetwork& network = networks_.emplace_back();
  network.name = tokens_.word();
  while (!tokens_.accept(')')) {
    tokens_.expect('(');
    const std::string_view part = tokens_.word();
    if (part == "declare-input" || part == "declare-output") {
      if (network.outputs.size() == kMostOutputs) tokens_.refuse("over {} outputs", kMostOutputs);
      read_tensor(part == "declare-input" ? network.input : network.outputs.emplace_back());
    } else if (part == "equal-to" || part == "isomorphic-to") {
      if (tokens_.word() != networks_.front().name || networks_.size() == 1) {
        tokens_.refuse("{} must name the network before this one", part);
      }
      network.equals_first = part == "equal-to";
      tokens_.expect(')');
    } else {
      tokens_.refuse("'{}' is not supported; declare an input and outputs", excerpt(part));
    }
  }
  if (network.input.size == 0 || network.outputs.empty()) {
    tokens_.refuse("the network needs a declare-input and a declare-output");
  }
  if (network.input.size != networks_.front().input.size) {
    tokens_.refuse("both networks must have the same number of inputs");
  }
}

int Declarations::flat_index(const DeclaredTensor& tensor, std::string_view word) const {
  const std::string_view brackets = word.substr(tensor.name.size());
  const Shape indices = brackets.empty() ? Shape() : read_brackets(brackets);
  if (indices.size() != tensor.shape.size()) {
    tokens_.refuse("'{}' needs {} indices", excerpt(word), tensor.shape.size());
  }
  std::int64_t flat = 0;
  for (std::size_t axis = 0; axis < indices.size(); ++axis) {
    if (indices[axis] >= tensor.shape[axis]) {
      tokens_.refuse("'{}' lies outside its declared shape", excerpt(word));
    }
    flat = flat * tensor.shape[axis] + indices[axis];
  }
  return static_cast<int>(flat);
}

Operand Declarations::resolve(std::string_view word) {
  const std::string_view name = word.substr(0, word.find('['));
  for (int side = 0; side < networks_.size(); ++side) {
    DeclaredNetwork& network = networks_[side];
    if (name == network.input.name) {
      return {Operand::Kind::Input, side, flat_index(network.input, word)};
    }
    for (int number = 0; number < network.outputs.size(); ++number) {
      if (name != network.outputs[number].name) continue;
      if (network.used_output.value_or(number) != number) {
        tokens_.refuse("found '{}' after '{}'; the assertions may use one output of each network",
                       excerpt(name), excerpt(network.output().name));
      }
      network.used_output = number;
      return {Operand::Kind::Output, side, flat_index(network.output(), word)};
    }
  }
  if (const auto operand = numbered_variable(word)) {
    const std::vector<bool>& declared = constants_[static_cast<int>(operand->kind)];
    if (operand->index < declared.size() && declared[operand->index]) return *operand;
  }
  tokens_.refuse("'{}' is neither a number nor a declared variable", excerpt(word));
}

bool Declarations::is_float32(const Operand& operand) const {
  if (networks_.empty()) return false;
  const DeclaredNetwork& network = networks_[operand.side];
  const bool is_input = operand.kind == Operand::Kind::Input;
  return (is_input ? network.input : network.output()).type == OnnxType::Float;
}

std::vector<DeclaredNetwork> Declarations::finish(const std::string& file) const {
  if (!networks_.empty()) return networks_;
  const auto tensor = [&](const char* name, const std::vector<bool>& declared) {
    const auto gap = std::find(declared.begin(), declared.end(), false);
    if (gap != declared.end() || declared.empty()) {
      fail("{}: {}_{} is not declared; declare every input and output", file, name,
           gap - declared.begin());
    }
    return DeclaredTensor{name, {std::ssize(declared)}, static_cast<int>(declared.size())};
  };
  return {{"", tensor("X", constants_[0]), {tensor("Y", constants_[1])}}};
}

}  // namespace bnn
