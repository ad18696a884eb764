#include "formats/spec/spec.hpp"

#include <toml++/toml.h>

#include <algorithm>

#include <sstream>

#include "formats/spec/option_text.hpp"
#include "formats/stream/input.hpp"
#include "formats/stream/text.hpp"
#include "lib/base/error.hpp"

namespace bnn {

namespace {

constexpr std::uint64_t kMostSpecBytes = 1 << 20;
// Each dot of a key nests a table, and toml++ recurses through them without a limit.
constexpr std::ptrdiff_t kMostSpecDots = 8192;

std::string scalar_text(const toml::node& node, const std::string& place) {
  if (const auto* integer = node.as_integer()) return std::to_string(integer->get());
  if (const auto* number = node.as_floating_point()) return fmt::format("{}", number->get());
  const auto* text = node.as_string();
  if (text == nullptr || text->get().empty() || text->get().find('\0') != std::string::npos) {
    fail("{}: give a number, or a text in quotes", place);
  }
  return text->get();
}

// The values that the same option would have on the command line.
std::vector<std::string> flag_values(const toml::node& node, const QueryOption& option,
                                     const std::string& place) {
  if (option.value.empty()) {
    if (!node.is_boolean()) fail("{}: give true or false, without quotes", place);
    return {node.as_boolean()->get() ? "true" : "false"};
  }
  if (!node.is_array()) return {scalar_text(node, place)};
  std::vector<std::string> values;
  for (const toml::node& element : *node.as_array()) values.push_back(scalar_text(element, place));
  if (option.holds<std::vector<Source>>()) return values;
  const bool takes_list = option.holds<Interval>() || option.holds<Rectangle>() ||
                          option.holds<IndexList>() || option.holds<Mask>() ||
                          option.holds<Names>() || option.holds<std::vector<double>>() ||
                          option.holds<std::vector<Radius>>();
  if (!takes_list) fail("{}: give one value, not a list", place);
  if (values.empty()) fail("{}: the list is empty", place);
  return {join(values, list_separator(option))};
}

// Appends a value as one element, or a list as several.
template <typename Value>
void append(toml::array& array, const Value& value) {
  if constexpr (std::is_enum_v<Value>) {
    array.push_back(name_of(value));
  } else if constexpr (std::is_arithmetic_v<Value> || std::is_same_v<Value, std::string>) {
    array.push_back(value);
  } else if constexpr (std::is_same_v<Value, Source>) {
    array.push_back(value.path.generic_string());
  } else if constexpr (std::is_same_v<Value, Interval>) {
    array.insert(array.cend(), {value.low, value.high});
  } else if constexpr (std::is_same_v<Value, Rectangle>) {
    array.push_back(fmt::format("{}x{}", value.height, value.width));
  } else if constexpr (std::is_same_v<Value, Radius>) {
    value.denominator ? array.push_back(fmt::format("{}/{}", value.value, *value.denominator))
                      : array.push_back(value.value);
  } else if constexpr (std::is_same_v<Value, IndexList>) {
    for (const auto [low, high] : value) array.push_back(fmt::format("{}-{}", low, high));
  } else if constexpr (std::is_same_v<Value, Mask> || std::is_same_v<Value, Names>) {
    std::visit([&](const auto& held) { append(array, held); }, value);
  } else if constexpr (requires { value.has_value(); }) {
    append(array, *value);
  } else {
    for (const auto& element : value) append(array, element);
  }
}

toml::table parse_toml(std::string_view text, const std::string& name) {
  if (std::count(text.begin(), text.end(), '.') > kMostSpecDots) {
    fail("{}: more than the limit of {} dots; a spec is a flat list of keys", name, kMostSpecDots);
  }
  try {
    return toml::parse(plain_text(text, name));
  } catch (const toml::parse_error& error) {
    fail("{}, line {}: not valid TOML ({}); write key = 1 or key = \"text\"", name,
         error.source().begin.line, error.description());
  }
}

}  // namespace

Description parse_spec(std::string_view text, const std::filesystem::path& path,
                       Description description) {
  const bool has_labels = description.label || description.labels;
  description.spec = path;
  for (const auto& [key, node] : parse_toml(text, path.string())) {
    const std::string name(key.str());
    const std::string origin = fmt::format("{}, line {}", path.string(), node.source().begin.line);
    if (node.is_table())
      fail("{}: '{}' is a table, but a spec is a flat list of keys", origin, excerpt(name));
    const QueryOption* option = find_option(name);
    if (option == nullptr) {
      const std::string hint = suggestion(name, option_names());
      fail("{}: unknown key '{}'{}", origin, excerpt(name),
           hint.empty() ? "; the keys are the query options of --help" : hint);
    }
    const auto values = flag_values(node, *option, fmt::format("{}: {}", origin, name));
    if (description.has(name) || (has_labels && name.starts_with("label"))) continue;
    description.origins[name] = origin;
    for (const std::string& value : values)
      set_option(description, *option, value, path.parent_path());
  }
  return description;
}

Description read_spec(const std::filesystem::path& path, Description description) {
  const std::string ending = format_ending(path);
  if (ending == ".vnnlib") {
    if (description.vnnlib) fail("--vnnlib: {} is one already; keep one", path.string());
    description.vnnlib = Source{path};
    return description;
  }
  if (ending != ".toml" && !ending.empty()) {
    fail(
        "{}: after the model comes a .toml or .vnnlib file; an input goes after --image, and a "
        "second model after --other",
        path.string());
  }
  return parse_spec(read_file(path, kMostSpecBytes), path, std::move(description));
}

std::string spec_text(const Description& description) {
  toml::table table;
  for (const QueryOption& option : option_table()) {
    if (!description.has(option.name)) continue;
    toml::array values;
    std::visit([&](auto member) { append(values, description.*member); }, option.member);
    values.size() == 1 ? table.insert(option.name, values.front())
                       : table.insert(option.name, values);
  }
  std::ostringstream text;
  text << toml::toml_formatter(table, toml::format_flags::none) << '\n';
  return text.str();
}

}  // namespace bnn
