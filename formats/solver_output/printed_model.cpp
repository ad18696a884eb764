#include "formats/solver_output/printed_model.hpp"

#include <charconv>

namespace bnn {

std::int32_t variable_number(std::string_view name, std::string_view prefix) {
  if (!name.starts_with(prefix)) return 0;
  name.remove_prefix(prefix.size());
  if (name.empty() || name.front() < '1') return 0;
  std::int32_t number = 0;
  const auto [end, error] = std::from_chars(name.begin(), name.end(), number);
  return error == std::errc() && end == name.end() ? number : 0;
}

bool PrintedModel::add(std::string_view word) {
  may_be_bits = may_be_bits && word.find_first_not_of("01") == std::string_view::npos;
  if (may_be_bits) bits += word;

  if (ending == Ending::Certain) may_be_literals = false;
  ending = word == "0" ? Ending::Certain : Ending::None;
  if (may_be_literals && word != "0") {
    const bool negated = word.starts_with('-') || word.starts_with('~');
    word.remove_prefix(negated ? 1 : 0);
    named = word.starts_with('x');
    const std::int32_t number = variable_number(word, named ? "x" : "");
    literals.push_back(negated ? -number : number);
    may_be_literals = number != 0;
  }
  return may_be_literals || may_be_bits;
}

}  // namespace bnn
