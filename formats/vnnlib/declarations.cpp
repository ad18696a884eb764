#include "formats/vnnlib/declarations.hpp"

#include <algorithm>

#include "formats/io/text.hpp"

namespace bnn {

namespace {

constexpr int kMostVariables = 1 << 22;

std::optional<Operand> numbered_variable(std::string_view word) {
  if (!word.starts_with("X_") && !word.starts_with("Y_")) return std::nullopt;
  const auto index = parse_integer(word.substr(2));
  if (!index || *index < 0 || *index >= kMostVariables) return std::nullopt;
  return Operand{word[0] == 'X' ? Operand::Kind::Input : Operand::Kind::Output, 0,
                 static_cast<int>(*index)};
}

void read_real_type(VnnlibTokens& tokens) {
  const std::string type = lower_case(tokens.word());
  if (type != "real" && type != "float32") {
    tokens.refuse("the type '{}' is not supported; declare it as Real", excerpt(type));
  }
}

}  // namespace

std::string DeclaredNetwork::input_name(int index) const {
  if (name.empty()) return fmt::format("X_{}", index);
  std::vector<std::string> indices(input.shape.size());
  for (std::size_t axis = indices.size(); axis-- > 0;) {
    indices[axis] = std::to_string(index % input.shape[axis]);
    index /= static_cast<int>(input.shape[axis]);
  }
  return fmt::format("{}[{}]", input.name, join(indices, ","));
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
  read_real_type(tokens_);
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
  if (tensor.size > 0) tokens_.refuse("a network may have only one input and one output");
  const std::string_view name = tokens_.word();
  for (const DeclaredNetwork& network : networks_) {
    if (name == network.input.name || name == network.output.name) {
      tokens_.refuse("'{}' is declared twice", excerpt(name));
    }
  }
  tensor.name = name;
  read_real_type(tokens_);
  tensor.shape = read_brackets(tokens_.word());
  tensor.size = 1;
  for (const std::int64_t axis : tensor.shape) {
    if (axis == 0 || axis > kMostVariables / tensor.size) {
      tokens_.refuse("'{}' must have from 1 to {} values", excerpt(name), kMostVariables);
    }
    tensor.size *= static_cast<int>(axis);
  }
  tokens_.skip_list();  // the ONNX tensor's name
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
      read_tensor(part == "declare-input" ? network.input : network.output);
    } else if (part == "equal-to" || part == "isomorphic-to") {
      if (tokens_.word() != networks_.front().name || networks_.size() == 1) {
        tokens_.refuse("{} must name the network before this one", part);
      }
      network.equals_first = part == "equal-to";
      tokens_.expect(')');
    } else {
      tokens_.refuse("'{}' is not supported; declare one input and one output", excerpt(part));
    }
  }
  if (network.input.size == 0 || network.output.size == 0) {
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

Operand Declarations::resolve(std::string_view word) const {
  const std::string_view name = word.substr(0, word.find('['));
  for (int side = 0; side < networks_.size(); ++side) {
    const DeclaredTensor &input = networks_[side].input, &output = networks_[side].output;
    if (name == input.name) return {Operand::Kind::Input, side, flat_index(input, word)};
    if (name == output.name) return {Operand::Kind::Output, side, flat_index(output, word)};
  }
  if (const auto operand = numbered_variable(word)) {
    const std::vector<bool>& declared = constants_[static_cast<int>(operand->kind)];
    if (operand->index < declared.size() && declared[operand->index]) return *operand;
  }
  tokens_.refuse("'{}' is neither a number nor a declared variable", excerpt(word));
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
  return {{"", tensor("X", constants_[0]), tensor("Y", constants_[1])}};
}

}  // namespace bnn
