#include "formats/spec/spec.hpp"

#include <toml++/toml.h>

#include <algorithm>

#include "formats/spec/option_table.hpp"
#include "formats/stream/input.hpp"
#include "formats/stream/text.hpp"
#include "lib/base/error.hpp"

namespace bnn {

namespace {

constexpr std::uint64_t kMostSpecBytes = 1 << 20;
// Each dot of a key nests a table, and toml++ recurses through them without a limit.
constexpr std::ptrdiff_t kMostSpecDots = 8192;

const QueryOption& option_named(std::string_view key, const std::string& origin) {
  std::vector<std::string> names;
  for (const QueryOption& entry : option_table()) {
    if (entry.option.name == key) return entry;
    names.push_back(entry.option.name);
  }
  const std::string hint = suggestion(key, names);
  fail("{}: unknown key '{}'{}", origin, excerpt(key),
       hint.empty() ? "; the keys are the query options of --help" : hint);
}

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
std::vector<std::string> flag_values(const toml::node& node, const QueryOption& entry,
                                     const std::filesystem::path& folder,
                                     const std::string& place) {
  using enum QueryOption::Kind;
  if (entry.kind == Switch) {
    if (!node.is_boolean()) fail("{}: give true or false, without quotes", place);
    return std::vector<std::string>(node.as_boolean()->get() ? 1 : 0, "true");
  }
  std::vector<std::string> values;
  if (const toml::array* array = node.as_array()) {
    for (const toml::node& element : *array) values.push_back(scalar_text(element, place));
    const bool takes_one = entry.kind == Single || entry.kind == Path;
    if (takes_one && !entry.option.repeatable) fail("{}: give one value, not a list", place);
    if (!takes_one && values.empty()) fail("{}: the list is empty", place);
    if (!takes_one) values = {join(values, entry.kind == Range ? ":" : ",")};
  } else {
    values = {scalar_text(node, place)};
  }
  for (std::string& value : values) {
    if (entry.is_path(value)) value = folder / value;
  }
  return values;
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

Arguments parse_spec(std::string_view text, const std::filesystem::path& path) {
  Arguments spec;
  for (const auto& [key, node] : parse_toml(text, path.string())) {
    const std::string origin = fmt::format("{}, line {}", path.string(), node.source().begin.line);
    if (node.is_table()) {
      fail("{}: '{}' is a table, but a spec is a flat list of keys", origin, excerpt(key.str()));
    }
    const QueryOption& entry = option_named(key.str(), origin);
    const std::string& name = entry.option.name;
    spec.origins[name] = origin;
    auto values = flag_values(node, entry, path.parent_path(), spec.place(name));
    if (!values.empty()) spec.options[name] = std::move(values);
  }
  return spec;
}

Arguments with_spec(const Arguments& arguments) {
  Arguments merged = arguments;
  if (arguments.positional.size() < 2) return merged;
  merged.positional.resize(1);
  const std::filesystem::path path = arguments.positional[1];
  const std::string ending = format_ending(path);
  if (ending == ".vnnlib") {
    if (arguments.has("vnnlib")) fail("--vnnlib: {} is one already; keep one", path.string());
    merged.options["vnnlib"] = {path};
    return merged;
  }
  if (ending != ".toml" && !ending.empty()) {
    fail(
        "{}: after the model comes a .toml or .vnnlib file; an input goes after --image, and a "
        "second model after --other",
        path.string());
  }
  Arguments spec = parse_spec(read_file(path, kMostSpecBytes), path);
  if (arguments.has("label") || arguments.has("labels")) {
    spec.options.erase("label");
    spec.options.erase("labels");
  }
  for (const auto& [name, values] : spec.options) {
    if (merged.options.emplace(name, values).second) merged.origins[name] = spec.origins[name];
  }
  return merged;
}

}  // namespace bnn
