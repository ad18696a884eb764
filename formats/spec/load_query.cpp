#include "formats/spec/load_query.hpp"

#include <algorithm>
#include <cstdio>
#include <numeric>

#include "formats/image/data_set.hpp"
#include "formats/spec/index_list.hpp"
#include "formats/spec/input_options.hpp"
#include "formats/spec/load_models.hpp"
#include "formats/spec/option_table.hpp"
#include "formats/spec/query_settings.hpp"
#include "formats/spec/spec.hpp"
#include "lib/base/error.hpp"
#include "lib/query/saliency.hpp"
#include "lib/query/witness.hpp"

namespace bnn {

namespace {

std::vector<bool> read_mask_option(const Arguments& arguments, const Graph& graph) {
  const auto text = arguments.text("mask");
  if (!text) return {};
  std::vector<bool> mask(graph.input_count);
  if (looks_like_index_list(*text)) {
    const std::string place = arguments.place("mask");
    for (const auto input : parse_index_list(*text, graph.input_count, "the inputs", place)) {
      mask[input] = true;
    }
  } else {
    mask = read_mask(DataFile(*text), graph.input_shape);
  }
  if (std::find(mask.begin(), mask.end(), true) == mask.end()) {
    fail("{}: every value is 0, so nothing could change; mark the inputs that may", *text);
  }
  return mask;
}

std::vector<Point> read_excluded(const Arguments& arguments, const Model& model) {
  std::vector<Point> excluded;
  if (!arguments.has("exclude")) return excluded;
  for (const std::string& path : arguments.options.at("exclude")) {
    DataSet data(DataFile(path),
                 {Wanted::Role::Inputs, model.graph.input_shape, model.class_count()});
    for (std::int64_t index = 0; index < data.size(); ++index) {
      excluded.push_back(std::move(data.points({&index, 1}, model.domain).front()));
    }
  }
  return excluded;
}

// One for each chosen image, or none if the network's predictions are to be kept.
std::vector<ClassIndex> read_given_labels(const Arguments& arguments, const Model& model,
                                          const Images& images) {
  if (const auto label = read_class(arguments, "label", model)) {
    return std::vector<ClassIndex>(images.points.size(), *label);
  }
  std::vector<std::int64_t> numbers = images.labels;
  if (const auto path = arguments.text("labels")) {
    const auto all = read_labels(DataFile(*path), images.entry_count, model.class_count());
    numbers.clear();
    for (const std::int64_t index : images.indices) numbers.push_back(all[index]);
  }
  std::vector<ClassIndex> labels;
  for (const std::int64_t number : numbers) {
    if (number < 0 || number >= model.class_count()) {
      fail("{}, entry {}: found the label {}, but the model has the classes 0 to {}",
           *arguments.text("image"), images.indices[labels.size()], number,
           model.class_count() - 1);
    }
    labels.push_back({static_cast<int>(number)});
  }
  return labels;
}

void note_data_files(const Arguments& arguments, LoadedQuery& loaded) {
  for (const QueryOption& entry : option_table()) {
    if (!arguments.has(entry.option.name)) continue;
    for (const std::string& value : arguments.options.at(entry.option.name)) {
      if (entry.is_path(value)) loaded.inputs.emplace_back(value);
    }
  }
}

}  // namespace

struct QuerySet::State {
  LoadedQuery common;  // without images
  Images images;
  std::vector<ClassIndex> given_labels;
  std::vector<std::size_t> chosen;  // positions in `images`

  bool keeps_labels() const {
    return common.query.property == Property::Robustness || is_universal();
  }
  bool is_universal() const { return common.query.property == Property::Universal; }

  Prediction label_at(std::size_t position) const {
    return given_labels.empty() ? predict(*common.query.model, images.points[position])
                                : Prediction{given_labels[position]};
  }

  void add_image(std::size_t position, LoadedQuery& loaded) const {
    loaded.query.images.push_back(images.points[position]);
    loaded.indices.push_back(images.indices[position]);
    if (!keeps_labels()) return;
    Query& query = loaded.query;
    const Prediction kept = label_at(position);
    if (!kept.rivals.empty())
      query.rival_labels[static_cast<int>(query.labels.size())] = kept.rivals;
    query.labels.push_back(kept.top);
  }

  // An image cannot be moved to the class that it has.
  void pass_over_target_class(const Arguments& arguments) {
    const ClassIndex target = *common.query.target;
    std::vector<std::size_t> others = chosen;
    std::erase_if(others, [&](std::size_t position) { return label_at(position).top == target; });
    if (others.empty()) {
      fail("{}: class {} is the label that the input keeps; choose another class",
           arguments.place("target"), target.value);
    }
    if (is_universal() && others.size() < common.query.images_to_fool) {
      fail("{}: only {} of the {} images have a label other than the target; lower it",
           arguments.place("rho"), others.size(), chosen.size());
    }
    if (is_universal() || others.size() == chosen.size()) return;
    fmt::print(stderr, "note: left out {} of {} images, whose label is the target\n",
               chosen.size() - others.size(), chosen.size());
    chosen = std::move(others);
  }
};

QuerySet::QuerySet(const Arguments& arguments) : state_(std::make_unique<State>()) {
  const Arguments options = with_spec(arguments);
  LoadedQuery& common = state_->common;
  common = load_models(options, checked_property(options));
  common.inputs.insert(common.inputs.end(), arguments.positional.begin() + 1,
                       arguments.positional.end());
  note_data_files(options, common);

  Query& query = common.query;
  if (query.property == Property::Assertions) return;
  const Model& model = *query.model;
  read_settings(options, query);
  query.mask = read_mask_option(options, model.graph);
  query.excluded = read_excluded(options, model);
  common.salient = read_fraction(options, "salient");
  if (!options.has("image")) return;
  common.image_name = std::filesystem::path(*options.text("image")).filename();

  state_->images = read_images(options, model.graph, model.domain);
  state_->chosen.resize(state_->images.points.size());
  std::iota(state_->chosen.begin(), state_->chosen.end(), 0);
  if (const auto rho = read_fraction(options, "rho")) {
    query.images_to_fool = share_of(*rho, static_cast<int>(state_->chosen.size()));
  }
  if (!state_->keeps_labels()) return;
  state_->given_labels = read_given_labels(options, model, state_->images);
  if (query.target) state_->pass_over_target_class(options);
}

QuerySet::~QuerySet() = default;

std::size_t QuerySet::size() const {
  return state_->is_universal() || state_->chosen.empty() ? 1 : state_->chosen.size();
}

LoadedQuery QuerySet::at(std::size_t position) const {
  invariant(position < size());
  LoadedQuery loaded = state_->common;
  if (state_->is_universal()) {
    for (const std::size_t each : state_->chosen) state_->add_image(each, loaded);
  } else if (!state_->chosen.empty()) {
    state_->add_image(state_->chosen[position], loaded);
  }
  std::vector<bool>& mask = loaded.query.mask;
  if (loaded.salient) mask = salient_mask(loaded.query, *loaded.salient);
  if (std::find(mask.begin(), mask.end(), false) == mask.end()) mask.clear();
  return loaded;
}

bool QuerySet::has_given_labels() const { return !state_->given_labels.empty(); }

LoadedQuery load_query(const Arguments& arguments) {
  const QuerySet queries(arguments);
  if (queries.size() > 1) {
    fail(
        "--image gives {} inputs, but a formula is about one; pick it with --index, or use "
        "bnnsolve or bnnbench for all",
        queries.size());
  }
  return queries.at(0);
}

}  // namespace bnn
