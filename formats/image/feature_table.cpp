#include "formats/image/feature_table.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "formats/image/table.hpp"
#include "formats/stream/csv.hpp"
#include "formats/stream/text.hpp"
#include "lib/base/error.hpp"

namespace bnn {
namespace {

constexpr std::array<const char*, 6> kFeatureColumns = {"name", "low",     "high",
                                                        "step", "epsilon", "group"};
constexpr const char* kFeatureHeader = "name,low,high,step,epsilon,group";

// For the decimals that were written: 0.3 holds three steps of 0.1.
std::int64_t whole_steps(double length, double step) {
  return static_cast<std::int64_t>(std::min<double>(length / step + 1e-7, Limits::kAnyChange));
}

// That of the header, since names may hold any other.
char header_separator(std::string_view text) {
  const std::string lower = lower_case(text.substr(0, 1 << 16));
  for (const std::string_view line : split(lower, '\n')) {
    const std::size_t separator = line.find_first_of(";\t|,");
    const auto is_in_line = [&](const char* word) {
      return line.find(word) != std::string_view::npos;
    };
    if (std::ranges::count_if(kFeatureColumns, is_in_line) >= 4)
      return separator == std::string_view::npos ? ' ' : line[separator];
  }
  return ',';
}

class FeatureReader {
 public:
  explicit FeatureReader(DataFile& file)
      : name_(file.name()),
        separator_(header_separator(file.all())),
        reader_(file.all(), name_, separator_) {}

  FeatureTable read(int input_count) && {
    read_header();
    while (reader_.next(fields_)) {
      const bool is_comment = fields_.front().starts_with('#') && !cell_number(cell("low"));
      if (!is_comment) add_feature();
    }
    marks_.check(name_, separator_);
    if (table_.names.size() != input_count) {
      fail(
          "{}: it has {} features, but the model takes {} inputs; give a row for each, in the "
          "model's order",
          name_, table_.names.size(), input_count);
    }
    for (const auto& [name, inputs] : table_.limits.groups) {
      if (inputs.size() == 1)
        fail("{}: only '{}' is in the group '{}'; a one-hot group has at least two", name_,
             excerpt(table_.names[inputs[0]]), excerpt(name));
    }
    std::vector<std::int64_t>& radii = table_.limits.radii;
    if (std::ranges::count(radii, Limits::kAnyChange) == input_count) radii.clear();
    return std::move(table_);
  }

 private:
  // Titles above it are passed over.
  void read_header() {
    while (columns_.size() < 2) {
      if (!reader_.next(fields_))
        fail("{}: found no header; start the table with {}", name_, kFeatureHeader);
      columns_.clear();
      for (std::size_t column = 0; column < fields_.size(); ++column) {
        const std::string heading =
            lower_case(trim(fields_[column].substr(fields_[column].starts_with('#') ? 1 : 0)));
        if (std::ranges::count(kFeatureColumns, heading) > 0 &&
            !columns_.emplace(heading, column).second)
          fail("{}: two columns are named '{}'; keep one", place(), heading);
      }
    }
    width_ = fields_.size();
    for (const char* column : kFeatureColumns) {
      if (!columns_.contains(column))
        fail(
            "{}: the column '{}' is missing; the header is {}, and the last two may have empty "
            "cells",
            place(), column, kFeatureHeader);
    }
  }

  std::string place() const { return fmt::format("{}, line {}", name_, reader_.line()); }

  std::string cell(const char* column) const {
    const std::size_t at = columns_.at(column);
    return at < fields_.size() ? std::string(trim(fields_[at])) : "";
  }

  double number(const char* column) {
    const std::optional<double> value = cell_number(cell(column));
    if (!value || std::fabs(*value) > 1e15) {
      fail("{}: found '{}' for {}; write a plain number up to 1e15, such as 1000 or 0.01", place(),
           excerpt(cell(column)), column);
    }
    marks_.note(cell(column), reader_.line());
    return *value;
  }

  void add_feature() {
    while (fields_.back().empty()) fields_.pop_back();
    if (fields_.size() > width_) {
      fail("{}: it has more cells than the header; write numbers without commas", place());
    }
    const std::string name = csv_text(cell("name"));
    if (name.empty()) fail("{}: the feature has no name", place());
    if (const auto [first, is_new] = lines_.emplace(lower_case(name), reader_.line()); !is_new)
      fail("{}: line {} has the name '{}' too; give each feature its own", place(), first->second,
           excerpt(name));
    const double low = number("low"), high = number("high"), step = number("step");
    if (low > high) fail("{}: low is {}, above high, which is {}", place(), low, high);
    const auto largest = static_cast<float>(std::max({std::fabs(low), std::fabs(high), 1e-6}));
    const double finest = std::nextafter(largest, INFINITY) - largest;
    if (step < finest)
      fail("{}: the step {} is finer than float32 is up to {:g}; give at least {:g}", place(), step,
           largest, std::pow(10, std::ceil(std::log10(finest))));
    const std::int64_t last = whole_steps(high - low, step);
    if (last == 0 && low < high)
      fail("{}: the step {} is longer than the range from {} to {}; give a smaller one", place(),
           step, low, high);
    table_.names.push_back(name);
    table_.domain.ranges.push_back({0, last});
    table_.domain.steps.emplace_back(low, step, last);
    table_.highs.push_back(high);
    table_.limits.radii.push_back(cell("epsilon").empty() ? Limits::kAnyChange
                                                          : radius(number("epsilon"), step));
    if (cell("group").empty()) return;
    if (low != 0 || high != 1 || step != 1)
      fail("{}: a member of a one-hot group has low 0, high 1 and step 1", place());
    add_to_group(csv_text(cell("group")));
  }

  std::int64_t radius(double epsilon, double step) const {
    if (epsilon != 0 && whole_steps(epsilon, step) <= 0)
      fail("{}: epsilon is {}, so the feature could not move by its step; give 0, or at least {}",
           place(), epsilon, step);
    return whole_steps(epsilon, step);
  }

  void add_to_group(const std::string& name) {
    std::vector<OneHotGroup>& groups = table_.limits.groups;
    auto group = std::ranges::find_if(
        groups, [&](const OneHotGroup& each) { return lower_case(each.name) == lower_case(name); });
    if (group == groups.end()) group = groups.insert(group, {name});
    group->inputs.push_back(static_cast<int>(table_.names.size()) - 1);
  }

  std::string name_;
  char separator_;
  CsvReader reader_;
  DecimalMarks marks_;
  std::vector<std::string> fields_;
  std::size_t width_ = 0;
  std::map<std::string, std::size_t> columns_;
  std::map<std::string, int> lines_;  // by name
  FeatureTable table_;
};

// Moves the feature's steps so that one of them is the number.
InputValue step_from(double number, int input, double high, InputDomain& domain) {
  Progression& steps = domain.steps[input];
  const std::int64_t below = whole_steps(number - steps.start, steps.step);
  domain.ranges[input] = {0, below + whole_steps(high - number, steps.step)};
  const double start = Progression(number, steps.step, -below).at(-below);
  steps = {start, steps.step, domain.ranges[input].high};
  return below;
}

}  // namespace

FeatureTable read_features(DataFile file, int input_count) {
  return FeatureReader(file).read(input_count);
}

std::string features_text(const std::vector<std::string>& names, const InputDomain& domain,
                          const Limits& limits) {
  std::vector<std::string> groups(names.size());
  for (const auto& [name, inputs] : limits.groups) {
    for (const int input : inputs) groups[input] = name;
  }
  const auto decimal = [](double number) { return fmt::format("{}", number); };

  std::string text = fmt::format("{}\n", kFeatureHeader);
  for (int input = 0; input < names.size(); ++input) {
    const Progression& steps = domain.steps[input];
    const std::int64_t radius = limits.radius(input);
    text += csv_line({names[input], decimal(steps.start),
                      decimal(steps.at(domain.ranges[input].high)), decimal(steps.step),
                      radius == Limits::kAnyChange
                          ? ""
                          : fmt::format("{:.15g}", steps.step * static_cast<double>(radius)),
                      groups[input]});
  }
  return text;
}

FeatureRow to_feature_row(std::span<const double> numbers, const FeatureTable& table,
                          const std::string& place) {
  FeatureRow row;
  for (int input = 0; input < numbers.size(); ++input) {
    const Progression& steps = table.domain.steps[input];
    const auto number = static_cast<float>(numbers[input]);
    const auto refuse = [&](const std::string& fault) {
      fail("{}: '{}' is {}, {}", place, excerpt(table.names[input]), number, fault);
    };
    if (!(number >= static_cast<float>(steps.start) &&
          number <= static_cast<float>(table.highs[input])))
      refuse(fmt::format("outside its range from {} to {}; correct it, or the feature table",
                         steps.start, table.highs[input]));
    if (const std::optional<InputValue> value = steps.value_of(number);
        value && table.domain.ranges[input].contains(*value)) {
      row.point.push_back(*value);
      continue;
    }
    if (!row.domain) row.domain = table.domain;
    const double decimal = parse_number(fmt::format("{}", number)).value_or(number);
    row.point.push_back(step_from(decimal, input, table.highs[input], *row.domain));
    if (row.domain->to_float(input, row.point.back()) != number)
      refuse("which has too many decimals for its range; round it");
  }
  for (const auto& [name, inputs] : table.limits.groups) {
    const auto count = [&, &inputs = inputs](double value) {
      return std::ranges::count_if(inputs, [&](int input) { return numbers[input] == value; });
    };
    if (count(1) != 1 || count(0) != std::ssize(inputs) - 1)
      fail(
          "{}: the group '{}' is not one-hot; exactly one of its columns must be 1, and the others "
          "0",
          place, excerpt(name));
  }
  return row;
}

}  // namespace bnn
