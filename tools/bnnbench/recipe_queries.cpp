#include "tools/bnnbench/recipe_queries.hpp"

#include "formats/image/write_image.hpp"
#include "formats/onnx/blueprint_onnx.hpp"
#include "formats/spec/load_query.hpp"
#include "formats/spec/option_text.hpp"
#include "formats/stream/text.hpp"
#include "lib/base/error.hpp"

namespace bnn {

namespace {

const std::map<std::string, Interval>& dial_ranges() {
  static const std::map<std::string, Interval> ranges = {
      {"width", {2, 1 << 14}},   {"depth", {1, 64}},       {"fan-in", {2, 1 << 10}},
      {"epsilon", {1, 1 << 14}}, {"margin", {0, 1 << 14}}, {"seed", {0, 1LL << 62}}};
  return ranges;
}

// Each value as a plain whole number.
Setting checked_setting(Setting setting) {
  for (auto& [name, value] : setting) {
    const Interval range = dial_ranges().at(name);
    value = std::to_string(option_integer(name, value, range.low, range.high));
  }
  return setting;
}

Source in_memory(const std::string& name, std::string bytes) {
  return {name, std::make_shared<const std::string>(std::move(bytes))};
}

Answer constructed_answer(const Recipe& recipe, const Construction& made, const Query& query) {
  Answer answer{.verdict = recipe.answer, .source = "construction"};
  if (made.witness) {
    answer.replay = replay(query, answer.witness.emplace(Witness{{*made.witness}}));
    invariant(answer.replay.holds());
  }
  if (made.count) answer.tally = {*made.count, *made.count};
  return answer;
}

BenchQuery recipe_query(const Recipe& recipe, const Setting& setting) try {
  const auto dial = [&](const char* name) {
    return setting.contains(name) ? parse_integer(setting.at(name)).value_or(0) : 0;
  };
  Random random(dial("seed"), 0);
  Construction made = recipe.construct(
      {dial("width"), dial("depth"), dial("fan-in"), dial("epsilon"), dial("margin")}, random);
  Description& question = made.question;
  question.range = {0, 1};
  if (made.other) question.other = in_memory("twin.onnx", blueprint_onnx(*made.other));
  if (made.image) question.image = in_memory("input.npy", npy_bytes({dial("width")}, *made.image));
  const Source model = in_memory(fmt::format("{}.onnx", recipe.name), blueprint_onnx(made.network));
  BenchQuery query{.loaded = load_query(model, question),
                   .epsilon = question.epsilon ? setting.at("epsilon") : "",
                   .recipe = std::string(recipe.name),
                   .dials = setting};
  query.known = constructed_answer(recipe, made, query.loaded.query);
  return query;
} catch (const Error& error) {
  fail("{} at {}: {}", recipe.name, setting_text(setting), error.what());
}

}  // namespace

OptionGroup recipe_options() {
  std::vector<std::string> names;
  for (const Recipe& recipe : recipes()) names.emplace_back(recipe.name);
  return {
      "Recipes, in place of a model; --epsilon and --margin are dials too",
      {{"recipe", "NAME", join(names, ", ")},
       {"width", "LIST", "the inputs, and the neurons of each hidden layer"},
       {"depth", "LIST", "the hidden layers"},
       {"fan-in", "LIST", "the weights of each neuron"},
       {"seed", "LIST", "for the networks (default: 0); a ladder takes one, also for its masks"}}};
}

std::vector<QuerySeries> recipe_series(const Recipe& recipe, const Arguments& flags,
                                       const std::string& dial) {
  Setting lists = recipe.defaults;
  lists["seed"] = "0";
  for (const auto& [name, texts] : flags.options) {
    if (lists.contains(name)) {
      lists[name] = texts.back();
    } else if (dial_ranges().contains(name) || find_option(name) != nullptr ||
               name == "per-class") {
      fail("--{}: the recipe {} does not take it; its dials are {}", name, recipe.name,
           setting_text(recipe.defaults));
    }
  }
  std::vector<QuerySeries> all;
  for (const std::vector<Setting>& settings : settings_along(dial, lists)) {
    QuerySeries& series = all.emplace_back();
    for (const Setting& given : settings)
      series.emplace_back(
          [&recipe, setting = checked_setting(given)] { return recipe_query(recipe, setting); });
  }
  return all;
}

}  // namespace bnn
