// JSON for maps, manifests and reports: how our types are written, and fields read with their
// checks.
#pragma once

#include <memory>
#include <nlohmann/json.hpp>

#include "lib/query/names.hpp"

template <typename Value>
struct nlohmann::adl_serializer<std::optional<Value>> {
  static void to_json(ordered_json& json, const std::optional<Value>& value) {
    if (value) json = *value;
  }
};

namespace bnn {

using Json = nlohmann::ordered_json;

inline void to_json(Json& json, ClassIndex index) { json = index.value; }
inline void to_json(Json& json, Interval interval) { json = {interval.low, interval.high}; }

// Whole numbers have no decimal point, and infinities become the strings "inf" and "-inf".
Json number_json(std::optional<double> number);

template <typename Value>
Json unless_empty(const Value& value) {
  return value.empty() ? Json() : Json(value);
}

template <typename Range, typename Convert>
Json json_array(const Range& range, Convert convert) {
  Json::array_t array;
  array.reserve(std::size(range));
  for (const auto& element : range) array.emplace_back(std::invoke(convert, element));
  return array;
}

// With the line's end. Members that are null are left out.
std::string json_text(Json json, int indent = -1);

// A value in a parsed document. Every getter fails with the file's name and the value's place.
class JsonField {
 public:
  static JsonField parse(std::string_view text, const std::string& name);

  JsonField operator[](const std::string& key) const;
  std::optional<JsonField> find(const std::string& key) const;
  // With `count`, the array must have that many.
  std::vector<JsonField> elements(std::optional<std::size_t> count = {}) const;

  bool is_boolean() const { return value_->is_boolean(); }
  bool boolean() const;
  std::int64_t integer(Interval allowed) const;
  std::uint64_t unsigned_integer() const;
  std::vector<std::int64_t> integers(Interval allowed) const;
  double number() const;
  const std::string& text() const;
  template <typename Enum>
  Enum named() const {
    if (const auto value = find_named<Enum>(text())) return *value;
    refuse("one of " + Json(all_names<Enum>()).dump());
  }

  [[noreturn]] void refuse(std::string_view expected) const;

 private:
  struct Document;
  JsonField(std::shared_ptr<const Document> document, const nlohmann::json& value)
      : document_(std::move(document)), value_(&value) {}

  std::shared_ptr<const Document> document_;
  const nlohmann::json* value_;
};

}  // namespace bnn
