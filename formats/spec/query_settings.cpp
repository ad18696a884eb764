#include "formats/spec/query_settings.hpp"

#include <cmath>
#include <set>

#include "formats/spec/option_table.hpp"
#include "formats/stream/text.hpp"
#include "lib/base/error.hpp"

namespace bnn {

namespace {

Norm read_norm(const Arguments& arguments) {
  Arguments plain = arguments;
  // Papers write L2 and Linf.
  const std::string text = lower_case(arguments.text("norm").value_or("inf"));
  plain.options["norm"] = {text.size() > 1 && text.starts_with('l') ? text.substr(1) : text};
  return read_choice(plain, "norm", Norm::Infinity);
}

// Empty where the inputs have different ones.
std::optional<double> common_divide(const Arguments& arguments) {
  const std::string list = arguments.text("divide").value_or("1");
  std::set<std::optional<double>> numbers;
  for (const std::string_view piece : split(list, ',')) numbers.insert(parse_number(piece));
  return numbers.size() == 1 ? *numbers.begin() : std::nullopt;
}

// The largest integer whose square root, as a double, is within the radius. So a radius that was
// computed as sqrt(3) admits the cost 3, although its exact square is a little less.
std::int64_t floored_square(double radius) {
  auto square = static_cast<std::int64_t>(radius * radius) + 1;
  while (std::sqrt(static_cast<double>(square)) > radius) --square;
  return square;
}

[[noreturn]] void refuse_fractional(double radius, const Query& query, const std::string& place) {
  if (query.norm == Norm::Zero) {
    fail("{}: found {}, but under --norm 0 it counts the changed inputs; give a whole number",
         place, radius);
  }
  const InputDomain& domain = query.model->domain;
  const auto width = static_cast<double>(domain.ranges.front().size() - 1);
  const double scale = domain.divide.front() > 1 ? domain.divide.front() : width;
  const std::string advice =
      radius < 1 ? fmt::format("if you mean {} of a scale of {:g}, give {:g}", radius, scale,
                               std::max(std::round(radius * scale), 1.0))
                 : fmt::format("give {:g} or {:g}", std::floor(radius), std::ceil(radius));
  fail("{}: found {}, but inputs are integers and it counts their steps; {}", place, radius,
       advice);
}

bool picks_class_itself(const std::shared_ptr<const Model>& model) {
  return model &&
         (model->graph.head == Head::FirstTopClass || model->graph.head == Head::LastTopClass);
}

}  // namespace

std::optional<double> parse_radius(std::string_view text, const Arguments& arguments,
                                   const std::string& option) {
  const std::vector<std::string_view> parts = split(text, '/');
  const auto above = parse_number(parts.front()), below = parse_number(parts.back());
  if (parts.size() == 1) return above;
  if (parts.size() > 2 || !above || !below || *above < 0 || *below <= 0) return std::nullopt;
  const std::string found = fmt::format("{}: found '{}'", arguments.place(option), excerpt(text));
  const Norm norm = read_norm(arguments);
  if (norm == Norm::Zero) {
    fail("{}, but under --norm 0 it counts the changed inputs; give a whole number", found);
  }
  const std::optional<double> divide = common_divide(arguments);
  if (divide.value_or(1) == 1) {
    fail(
        "{}, but a fraction needs one --divide above 1; give the steps of the input values, as "
        "{:g}",
        found, std::ceil(*above));
  }
  const double radius = *above * *divide / *below;
  if (radius != std::floor(radius) && (norm != Norm::Two || radius < 1)) {
    fail("{}, which is {:g} steps under --divide {:g}, but inputs are integers; give {:g} or {:g}",
         found, radius, *divide, std::floor(radius), std::ceil(radius));
  }
  return radius;
}

std::optional<std::int64_t> read_radius(const Arguments& arguments, const std::string& option,
                                        const Query& query) {
  const auto text = arguments.text(option);
  if (!text) return std::nullopt;
  const auto radius = parse_radius(*text, arguments, option);
  if (!radius || *radius < 0 || *radius > 1e9) {
    fail("{}: found '{}'; give a number from 0 to 1e+09, or a fraction such as 8/255",
         arguments.place(option), excerpt(*text));
  }
  if (query.norm == Norm::Two && *radius >= 1) return floored_square(*radius);
  if (*radius != std::floor(*radius)) refuse_fractional(*radius, query, arguments.place(option));
  return static_cast<std::int64_t>(*radius);
}

std::optional<ClassIndex> read_class(const Arguments& arguments, const std::string& option,
                                     const Model& model) {
  const auto number = arguments.integer(option, 0, model.class_count() - 1);
  return number ? std::optional(ClassIndex{static_cast<int>(*number)}) : std::nullopt;
}

std::optional<double> read_fraction(const Arguments& arguments, const std::string& option) {
  const auto fraction = arguments.number(option, 0, 1);
  if (fraction == 0) fail("{}: found 0; give a fraction above 0", arguments.place(option));
  return fraction;
}

int share_of(double fraction, int count) {
  int share = std::max(static_cast<int>(fraction * count) - 1, 0);
  while (static_cast<double>(share) / count < fraction) ++share;
  return share;
}

void read_settings(const Arguments& arguments, Query& query) {
  query.norm = read_norm(arguments);
  query.budget = read_radius(arguments, "epsilon", query);
  query.exclusion_cost = read_radius(arguments, "exclude-distance", query).value_or(0);
  query.target = read_class(arguments, "target", *query.model);
  query.margin = arguments.number("margin", 0, 1e30).value_or(0);
  query.ties = read_choice(arguments, "ties", Ties::First);
  if (query.ties == Ties::Violate &&
      (picks_class_itself(query.model) || picks_class_itself(query.other))) {
    fail("{}: the graph ends in its own ArgMax or TopK, which decides ties; drop the option",
         arguments.place("ties"));
  }
  query.minimize = arguments.has("minimize");
  if (!arguments.has("count")) return;
  const bool patterns = read_choice(arguments, "count-over", false);
  query.count = patterns ? Count::Patterns : Count::Inputs;
  if (patterns && arguments.has("exclude")) {
    fail("{}: it excludes inputs, so it cannot go with --count-over patterns",
         arguments.place("exclude"));
  }
}

}  // namespace bnn
