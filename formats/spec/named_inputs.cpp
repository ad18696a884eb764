#include "formats/spec/named_inputs.hpp"

#include <algorithm>

#include "formats/image/data_set.hpp"
#include "formats/spec/input_options.hpp"
#include "formats/spec/option_text.hpp"
#include "formats/stream/text.hpp"
#include "lib/base/error.hpp"
#include "lib/query/validate.hpp"

namespace bnn {
namespace {

class InputPicker {
 public:
  InputPicker(const Query& query, const NameList& columns, std::string place)
      : query_(query),
        names_(query.feature_names.empty() ? columns : query.feature_names),
        place_(std::move(place)),
        picked_(query.model->graph.input_count) {}

  std::vector<bool> pick(const Mask& mask) && {
    std::visit([&](const auto& held) { add(held); }, mask);
    return std::move(picked_);
  }

 private:
  void add(const IndexList& list) {
    for (const auto input : listed_indices(list, std::ssize(picked_), "the inputs", place_))
      picked_[input] = true;
  }

  void add(const Source& file) {
    picked_ = read_mask(open_data(file), query_.model->graph.input_shape);
    if (std::ranges::count(picked_, true) == 0)
      fail("{}: every value is 0, so nothing could change; mark the inputs that may",
           file.path.string());
  }

  void add(const NameList& list) {
    for (const std::string& name : list) add_named(name);
  }

  void add_named(const std::string& name) {
    const auto is_it = [&](const std::string& other) {
      return lower_case(other) == lower_case(name);
    };
    const std::vector<OneHotGroup>& groups = query_.limits.groups;
    if (const auto input = std::ranges::find_if(names_, is_it); input != names_.end()) {
      if (std::ranges::count_if(names_, is_it) > 1)
        fail("{}: several columns are named '{}'; give a number", place_, excerpt(name));
      picked_[input - names_.begin()] = true;
    } else if (const auto group = std::ranges::find_if(groups, is_it, &OneHotGroup::name);
               group != groups.end()) {
      for (const int member : group->inputs) picked_[member] = true;
    } else if (const std::optional<Interval> numbers = parse_ends(name, '-')) {
      add(IndexList{*numbers});
    } else {
      fail("{}: found '{}', which is no file, and no input has that name{}", place_, excerpt(name),
           names_.empty() ? "; names come from --features, or the header of a CSV --image"
                          : suggestion(name, names_));
    }
  }

  const Query& query_;
  const NameList& names_;
  std::string place_;
  std::vector<bool> picked_;
};

// A query that holds because they cannot move would look like a statement about them. Stored specs
// have a file or a list of all inputs, which single out none.
void refuse_stuck_inputs(const Query& query, const Mask& mask, const std::string& place) {
  if (std::holds_alternative<Source>(mask) || std::ranges::count(query.mask, false) == 0) return;
  std::vector<bool> stuck(query.mask.size());
  for (int input = 0; input < stuck.size(); ++input)
    stuck[input] = query.mask[input] && query.limits.radius(input) == 0;
  for (const auto& [name, inputs] : query.limits.groups) {
    const auto picked = std::ranges::count_if(inputs, [&](int input) { return query.mask[input]; });
    if (picked == 1)
      fail("{}: one member of the one-hot group '{}' cannot change alone; name another one too",
           place, excerpt(name));
    if (picked - std::ranges::count_if(inputs, [&](int input) -> bool { return stuck[input]; }) < 2)
      continue;
    for (const int input : inputs) stuck[input] = false;
  }
  if (const auto input = std::ranges::find(stuck, true); input != stuck.end())
    fail(
        "{}: '{}' cannot change, since its epsilon in the feature table is 0; empty that cell, or "
        "leave it out",
        place, excerpt(query.feature_names[input - stuck.begin()]));
}

void read_orders(const Description& description, const NameList& columns, Query& query) {
  std::vector<bool> named(query.model->graph.input_count);
  std::vector<InputOrder> orders(named.size());
  std::string place;
  for (const auto& [list, sign] : {std::pair(&description.rising, 1), {&description.falling, -1}}) {
    if (!*list) continue;
    place = description.place(sign > 0 ? "rising" : "falling");
    const std::vector<bool> picked = InputPicker(query, columns, place).pick(list->value());
    for (std::size_t input = 0; input < picked.size(); ++input) {
      if (!picked[input]) continue;
      if (named[input]) fail("{}: --rising has input {} too; keep it in one list", place, input);
      named[input] = true;
      orders[input].sign = sign;
    }
  }

  for (const auto& [name, inputs] : query.limits.groups) {
    const auto has = [&, &inputs = inputs](int sign) {
      return std::ranges::any_of(inputs, [&](int input) { return orders[input].sign == sign; });
    };
    if (has(1) != has(-1))
      fail(
          "{}: within the one-hot group '{}' one member rises as another falls; name one in each "
          "list",
          place, excerpt(name));
  }
  query.limits.orders = std::move(orders);
}

}  // namespace

Patch patch_in(const Graph& graph, Rectangle size, const std::string& place) {
  const Layout layout = layout_of(graph.input_shape);
  if (!Interval{1, layout.height}.contains(size.height) ||
      !Interval{1, layout.width}.contains(size.width)) {
    fail(
        "{}: found {}x{}, but the picture is {}x{} (height x width); give a size from 1x1 up to "
        "that",
        place, size.height, size.width, layout.height, layout.width);
  }
  Patch patch{static_cast<int>(size.height), static_cast<int>(size.width)};
  for (int input = 0; input < layout.size(); ++input) {
    patch.rows.push_back(layout.pixel_of(input) / layout.width);
    patch.columns.push_back(layout.pixel_of(input) % layout.width);
  }
  return patch;
}

void read_named_inputs(const Description& description, const NameList& columns, Query& query) {
  if (description.mask) {
    query.mask = InputPicker(query, columns, description.place("mask")).pick(*description.mask);
    refuse_stuck_inputs(query, *description.mask, description.place("mask"));
  }
  if (query.traits().ordered) read_orders(description, columns, query);
  if (description.patch)
    query.limits.patch =
        patch_in(query.model->graph, *description.patch, description.place("patch"));
}

}  // namespace bnn
