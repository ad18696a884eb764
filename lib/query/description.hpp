// A query as its user states it, in types. Flags, specs and programs fill it in.
#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <variant>

#include "lib/query/query.hpp"

namespace bnn {

// A file. With `bytes`, those are its content and the path only names it in messages.
struct Source {
  std::filesystem::path path;
  std::shared_ptr<const std::string> bytes;
};

// In steps of the input values or, with a denominator, as a fraction such as 8/255 of `divide`.
struct Radius {
  double value = 0;
  std::optional<double> denominator;
};

using IndexList = std::vector<Interval>;
using NameList = std::vector<std::string>;
using Names = std::variant<Source, NameList>;
using Mask = std::variant<Source, IndexList, NameList>;

struct Rectangle {
  std::int64_t height = 0, width = 0;
};

// Each member is the option of its name; docs/options.md has their meanings and defaults.
struct Description {
  std::optional<Property> property;
  std::optional<Source> image, labels, other, vnnlib;
  std::optional<std::string> output, other_output;
  std::optional<IndexList> index;
  std::optional<std::int64_t> label, target, grid_levels;
  std::optional<std::vector<Radius>> epsilon;  // a query for each
  std::optional<Norm> norm;
  std::optional<Mask> mask;
  std::optional<double> salient, rho, margin;
  std::optional<Interval> range;
  std::optional<std::vector<double>> divide, mean, std, other_divide, other_mean, other_std;
  std::optional<Ties> ties;
  std::optional<KnifeEdges> knife_edge;
  bool minimize = false, count = false;
  std::optional<Count> count_over;
  std::optional<std::vector<Source>> exclude;
  std::optional<Radius> exclude_distance;
  std::optional<Names> class_names;
  std::optional<Source> features;
  std::optional<std::int64_t> max_steps;
  std::optional<Rectangle> patch;
  std::optional<std::int64_t> weight_flips;
  std::optional<double> tolerance;
  std::optional<Mask> rising, falling;

  bool caller_uses_norm = false;                            // as to keep listed witnesses apart
  std::filesystem::path spec;                               // the file that set some of the options
  std::map<std::string, std::string, std::less<>> origins;  // for those: "spec.toml, line 3"

  bool has(std::string_view option) const;
  // How a message names the option: "--epsilon", or "spec.toml, line 3: epsilon".
  std::string place(std::string_view option) const;
};

template <typename... Values>
using MemberOfDescription =
    std::variant<bool Description::*, std::optional<Values> Description::*...>;

// Whatever reads or writes options by name visits `member`, so a new option is one more row.
struct QueryOption {
  std::string_view name;
  MemberOfDescription<Property, Norm, Ties, KnifeEdges, Count, std::int64_t, double, Interval,
                      Radius, Rectangle, Source, Mask, Names, IndexList, std::vector<double>,
                      std::vector<Radius>, std::vector<Source>, std::string>
      member;
  std::string_view value, help;  // for --help

  template <typename Value>
  bool holds() const {
    return std::holds_alternative<std::optional<Value> Description::*>(member);
  }
};

std::span<const QueryOption> option_table();
const QueryOption* find_option(std::string_view name);

}  // namespace bnn
