// JSON for maps, manifests and reports: text built from parts, and fields read with their checks.
#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lib/base/types.hpp"

namespace bnn {

std::string to_json(std::string_view text);
// Infinities become the strings "inf" and "-inf".
std::string to_json(double number);
template <std::integral Integer>
std::string to_json(Integer number) {
  if constexpr (std::same_as<Integer, bool>) return number ? "true" : "false";
  return std::to_string(number);
}
// Nothing, which json_object leaves out, for an absent value.
template <typename Value>
std::string to_json(const std::optional<Value>& value) {
  return value ? to_json(*value) : "";
}

template <typename Range, typename Convert>
std::string json_array(const Range& range, Convert convert, std::string_view gap = "") {
  std::string text = "[";
  for (const auto& element : range) {
    text.append(text.size() > 1 ? "," : "").append(gap).append(convert(element));
  }
  return text + "]";
}

template <typename Range>
std::string json_array(const Range& range) {
  return json_array(range, [](const auto& element) { return to_json(element); });
}

// Keys with their values' JSON. A member whose value is empty is left out; `gap` precedes each.
using JsonMembers = std::vector<std::pair<std::string_view, std::string>>;
std::string json_object(const JsonMembers& members, std::string_view gap = "");

// A value in a parsed document. Every getter fails with the file's name and the value's place.
class JsonField {
 public:
  static JsonField parse(std::string_view text, const std::string& name);

  JsonField operator[](const std::string& key) const;
  std::optional<JsonField> find(const std::string& key) const;
  std::vector<JsonField> elements() const;
  // For an array that must have this many.
  std::vector<JsonField> elements(std::size_t count) const;

  bool is_boolean() const;
  bool boolean() const;
  std::int64_t integer(Interval allowed) const;
  std::uint64_t unsigned_integer() const;
  std::vector<std::int64_t> integers(Interval allowed) const;
  double number() const;
  const std::string& text() const;
  // The position of this string among the names.
  std::size_t one_of(std::span<const std::string_view> names) const;

  [[noreturn]] void refuse(std::string_view expected) const;

 private:
  struct Document;
  JsonField(std::shared_ptr<const Document> document, const nlohmann::json& value)
      : document_(std::move(document)), value_(&value) {}

  std::shared_ptr<const Document> document_;
  const nlohmann::json* value_;
};

}  // namespace bnn
