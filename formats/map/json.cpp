#include "formats/map/json.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "formats/stream/scanner.hpp"
#include "lib/base/error.hpp"

namespace bnn {
namespace {

using nlohmann::json;

constexpr int kDeepestJson = 2500;

// Places are only needed for messages, so they are searched for instead of carried along.
std::optional<std::string> place_of(const json& wanted, const json& within) {
  if (&wanted == &within) return "";
  if (!within.is_structured()) return std::nullopt;
  for (const auto& item : within.items()) {
    if (const auto rest = place_of(wanted, item.value())) return "/" + item.key() + *rest;
  }
  return std::nullopt;
}

bool nests_too_deeply(const json& value, int depth) {
  if (!value.is_structured()) return false;
  return depth > kDeepestJson || std::any_of(value.begin(), value.end(), [&](const json& part) {
           return nests_too_deeply(part, depth + 1);
         });
}

bool is_integer_in(const json& value, Interval allowed) {
  if (value.is_number_unsigned() && value.get<std::int64_t>() < 0) return false;
  return value.is_number_integer() && allowed.contains(value.get<std::int64_t>());
}

void drop_null_members(Json& value) {
  if (!value.is_structured()) return;
  for (auto part = value.begin(); part != value.end();) {
    drop_null_members(*part);
    part = part->is_null() ? value.erase(part) : std::next(part);
  }
}

}  // namespace

Json number_json(std::optional<double> number) {
  if (!number) return {};
  if (!std::isfinite(*number)) return fmt::format("{}", *number);
  const bool is_whole = *number == std::floor(*number) && std::abs(*number) < 1e16;
  return is_whole ? Json(static_cast<std::int64_t>(*number)) : Json(*number);
}

std::string json_text(Json json, int indent) {
  drop_null_members(json);
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + '\n';
}

struct JsonField::Document {
  std::string name;
  json root;
};

JsonField JsonField::parse(std::string_view text, const std::string& name) {
  auto document = std::make_shared<Document>();
  document->name = name;
  try {
    document->root = json::parse(text);
  } catch (const json::parse_error& error) {
    fail("{}: this is not JSON, or is cut off or damaged near byte {}", name, error.byte);
  } catch (const json::out_of_range&) {
    fail("{}: a number is too large; the file is damaged", name);
  }
  if (nests_too_deeply(document->root, 0)) {
    fail("{}: values nest more than {} deep", name, kDeepestJson);
  }
  return {document, document->root};
}

JsonField JsonField::operator[](const std::string& key) const {
  std::optional<JsonField> field = find(key);
  if (!field) refuse(fmt::format("a member \"{}\"", key));
  return std::move(*field);
}

std::optional<JsonField> JsonField::find(const std::string& key) const {
  if (!value_->is_object()) refuse("an object");
  const auto member = value_->find(key);
  if (member == value_->end()) return std::nullopt;
  return JsonField(document_, *member);
}

std::vector<JsonField> JsonField::elements(std::optional<std::size_t> count) const {
  if (count && value_->size() != count) refuse(fmt::format("an array of length {}", *count));
  if (!value_->is_array()) refuse("an array");
  std::vector<JsonField> fields;
  fields.reserve(value_->size());
  for (const json& element : *value_) fields.push_back({document_, element});
  return fields;
}

bool JsonField::boolean() const {
  if (!is_boolean()) refuse("true or false");
  return value_->get<bool>();
}

std::int64_t JsonField::integer(Interval allowed) const {
  if (!is_integer_in(*value_, allowed)) {
    refuse(fmt::format("an integer from {} to {}", allowed.low, allowed.high));
  }
  return value_->get<std::int64_t>();
}

std::uint64_t JsonField::unsigned_integer() const {
  if (!value_->is_number_unsigned()) refuse("an integer from 0 up");
  return value_->get<std::uint64_t>();
}

std::vector<std::int64_t> JsonField::integers(Interval allowed) const {
  std::vector<std::int64_t> values;
  for (const JsonField& element : elements()) values.push_back(element.integer(allowed));
  return values;
}

double JsonField::number() const {
  if (value_->is_number()) return value_->get<double>();
  if (*value_ != "inf" && *value_ != "-inf") refuse("a number");
  return (*value_ == "inf" ? 1 : -1) * std::numeric_limits<double>::infinity();
}

const std::string& JsonField::text() const {
  if (!value_->is_string()) refuse("a string");
  return value_->get_ref<const std::string&>();
}

void JsonField::refuse(std::string_view expected) const {
  const std::string place = place_of(*value_, document_->root).value_or("");
  fail("{}: at {}, expected {} but found {}; the file is damaged", document_->name,
       place.empty() ? "the top" : place, expected, quote(value_->dump()));
}

}  // namespace bnn
