// How options, files and reports spell the values of an enumeration.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "lib/base/error.hpp"

namespace bnn {

template <typename Enum>
struct Named {
  Enum value;
  std::string_view name;
};

// Specialized once for each enumeration, as an array of rows with a `value` and a `name`.
template <typename Enum>
inline constexpr auto kNames = nullptr;

template <typename Enum>
const auto& row_of(Enum value) {
  const auto row =
      std::ranges::find_if(kNames<Enum>, [&](auto& each) { return each.value == value; });
  invariant(row != std::end(kNames<Enum>));
  return *row;
}

template <typename Enum>
std::string_view name_of(Enum value) {
  return row_of(value).name;
}

template <typename Enum>
std::optional<Enum> find_named(std::string_view name) {
  for (const auto& row : kNames<Enum>) {
    if (row.name == name) return row.value;
  }
  return std::nullopt;
}

template <typename Enum>
std::vector<std::string_view> all_names() {
  std::vector<std::string_view> names(std::size(kNames<Enum>));
  std::ranges::transform(kNames<Enum>, names.begin(), [](const auto& row) { return row.name; });
  return names;
}

}  // namespace bnn
