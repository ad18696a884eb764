#include "formats/spec/load_query.hpp"

#include <numeric>

#include "formats/image/data_set.hpp"
#include "formats/spec/named_inputs.hpp"
#include "lib/base/error.hpp"
#include "lib/compile/saliency.hpp"
#include "lib/network/binary_weights.hpp"
#include "lib/query/validate.hpp"

namespace bnn {
namespace {

// A pipe can be read only once, and the feature table is needed several times.
Description with_features_read(Description description) {
  if (description.features && !description.features->bytes)
    description.features->bytes =
        std::make_shared<const std::string>(open_data(*description.features).all());
  return description;
}

std::vector<std::filesystem::path> files_of(const Description& description) {
  std::vector<std::filesystem::path> files;
  const auto add = [&](const auto& option) {
    if (const Source* file = option ? std::get_if<Source>(&*option) : nullptr)
      files.push_back(file->path);
  };
  if (!description.spec.empty()) files.push_back(description.spec);
  for (const auto* file :
       {&description.image, &description.labels, &description.vnnlib, &description.features}) {
    if (*file) files.push_back((*file)->path);
  }
  for (const auto* list : {&description.mask, &description.rising, &description.falling})
    add(*list);
  add(description.class_names);
  for (const Source& file : description.exclude.value_or(std::vector<Source>()))
    files.push_back(file.path);
  return files;
}

// The options go before the data set's own label column.
void read_given_labels(const Description& description, int class_count, Images& images) {
  if (description.label) images.labels.assign(images.points.size(), *description.label);
  if (description.labels) {
    const auto all = read_labels(open_data(*description.labels), images.entry_count, class_count);
    images.labels.clear();
    for (const std::int64_t index : images.indices) images.labels.push_back(all[index]);
  }
  for (std::size_t i = 0; i < images.labels.size(); ++i) {
    if (images.labels[i] >= 0 && images.labels[i] < class_count) continue;
    fail("{}, entry {}: found the label {}, but the model has the classes 0 to {}",
         description.image->path.string(), images.indices[i], images.labels[i], class_count - 1);
  }
}

}  // namespace

QuerySet::QuerySet(ModelFile& model, const Description& given, const OnImages& on_images)
    : radii_place_(given.place("epsilon")) {
  const Property property = validate(given);
  const Description description = with_features_read(given);
  if (description.image) {
    const Graph& graph = model.onnx(description.output.value_or("")).graph;
    const Query outline{.property = property, .tolerance = description.tolerance};
    images_ =
        read_images(description, {graph, read_domain(description, graph)}, outline.keeps_labels());
    if (on_images) on_images(outline.traits().perturbs ? 1 : images_.points.size());
  }
  common_ = load_models(model, description);
  common_.salient = description.salient;
  std::ranges::move(files_of(description), std::back_inserter(common_.inputs));
  Query& query = common_.query;
  query.property = property;
  if (std::optional<FeatureTable> features = read_features(description, query.model->graph)) {
    query.feature_names = std::move(features->names);
    query.limits = std::move(features->limits);
  }
  apply_settings(description, query);
  radii_ = radii_of(description);
  for (const double radius : radii_) cost_within(radius, query, radii_place_);
  query.class_names = description.image ? images_.class_names
                                        : read_class_names(description, query.model->class_count());
  read_region(description);
  read_exclusions(description);
  if (!description.image) return;

  common_.image_name = images_.name;
  chosen_.resize(images_.points.size());
  std::iota(chosen_.begin(), chosen_.end(), 0);
  if (description.rho)
    query.images_to_fool = share_of(*description.rho, static_cast<int>(chosen_.size()));
  read_given_labels(description, query.model->class_count(), images_);
  if (query.keeps_labels() && query.target) pass_over_target_class(description);
}

void QuerySet::read_region(const Description& description) {
  Query& query = common_.query;
  read_named_inputs(description, images_.columns, query);
  if (description.weight_flips && binary_weights(query.model->network).empty())
    fail("{}: no layer of the model has binary or ternary weights",
         description.place("weight-flips"));
  std::vector<std::int64_t>& own = query.limits.radii;
  if (query.traits().ordered || (!description.image && !query.traits().pairs)) own.clear();
  if (description.max_steps && !query.shares_radius())
    fail("{}: it narrows the features' own epsilons under --norm inf; here, give --epsilon instead",
         description.place("max-steps"));
  query.budget = description.max_steps;
  if (query.shares_radius() && std::ranges::count(own, Limits::kAnyChange) == 0) {
    if (radii_.size() > 1)
      fail("{}: each feature has an epsilon of its own; empty the cells that these radii are for",
           radii_place_);
    radii_.clear();
  }
  const bool is_open = radii_.empty() && own.empty() && !description.mask && !description.salient &&
                       !description.patch && !query.minimize && !query.traits().ordered &&
                       (description.image || query.traits().pairs);
  keeps_input_ = is_open && description.weight_flips;
  if (is_open && !keeps_input_)
    fail(
        "{}: no feature has an epsilon; fill in that column, or give --epsilon, --mask or "
        "--minimize",
        description.place("features"));
}

// They must lie on the steps of the region.
void QuerySet::read_exclusions(const Description& description) {
  for (const Source& file : description.exclude.value_or(std::vector<Source>())) {
    Images excluded =
        read_images({.image = file, .features = description.features}, *common_.query.model);
    if (!excluded.domains.empty() || !images_.domains.empty())
      fail("{}: this needs all rows to lie on their features' steps; give finer ones",
           description.place("exclude"));
    std::ranges::move(excluded.points, std::back_inserter(common_.query.excluded));
  }
}

std::shared_ptr<const Model> QuerySet::model_at(std::size_t position) const {
  return images_.model_at(position, common_.query.model,
                          common_.query.limits.weight_flips > 0 ? Signs::Flipping : Signs::Fixed);
}

Prediction QuerySet::label_at(const Model& model, std::size_t position) const {
  if (has_given_labels()) return {{static_cast<int>(images_.labels[position])}};
  return predict(model, images_.points[position]);
}

// Under L-infinity a feature's own radius takes the place of this one.
LoadedQuery QuerySet::at_radius(LoadedQuery loaded, std::size_t radius) const {
  Query& query = loaded.query;
  if (keeps_input_) query.budget = 0;
  if (radii_.empty()) return loaded;
  const std::int64_t cost = cost_within(radii_.at(radius), query, radii_place_);
  if (!query.shares_radius()) {
    query.budget = cost;
  } else {
    std::ranges::replace_copy(common_.query.limits.radii, query.limits.radii.begin(),
                              Limits::kAnyChange, cost);
    loaded.shared_radius = radii_[radius];
  }
  return loaded;
}

// An image cannot be moved to the class that it has.
void QuerySet::pass_over_target_class(const Description& description) {
  const Query& query = common_.query;
  std::vector<std::size_t> others = chosen_;
  std::erase_if(others, [&](std::size_t position) {
    return label_at(*model_at(position), position).top == query.target;
  });
  if (others.empty()) {
    fail("{}: class {} is the label that the input keeps; choose another class",
         description.place("target"), query.target->value);
  }
  if (others.size() < query.images_to_fool) {
    fail("{}: only {} of the {} images have a label other than the target; lower it",
         description.place("rho"), others.size(), chosen_.size());
  }
  if (!query.traits().perturbs) chosen_ = std::move(others);
}

LoadedQuery QuerySet::at(std::size_t position, std::size_t radius) const {
  invariant(position < size());
  LoadedQuery loaded = common_;
  Query& query = loaded.query;
  const std::span<const std::size_t> all = chosen_;
  for (const std::size_t image : size() == 1 ? all : all.subspan(position, 1)) {
    query.model = model_at(image);
    query.other = images_.model_at(image, query.other);
    query.images.push_back(images_.points[image]);
    loaded.indices.push_back(images_.indices[image]);
    if (is_by_image() && !images_.files.empty()) loaded.image_name += "/" + images_.files[image];
    if (!query.keeps_labels()) continue;
    const Prediction kept = label_at(*query.model, image);
    if (!kept.rivals.empty())
      query.rival_labels[static_cast<int>(query.labels.size())] = kept.rivals;
    query.labels.push_back(kept.top);
  }
  if (loaded.salient) query.mask = salient_mask(query, *loaded.salient);
  if (std::find(query.mask.begin(), query.mask.end(), false) == query.mask.end())
    query.mask.clear();
  validate(query);
  return at_radius(std::move(loaded), radius);
}

void QuerySet::refuse_several_radii() const {
  if (radii_.size() > 1)
    fail(
        "{}: found {} radii, but this is about one; give one, or use bnnbench, or bnnsolve with "
        "--image",
        radii_place_, radii_.size());
}

LoadedQuery QuerySet::only() const {
  refuse_several_radii();
  if (size() > 1) {
    fail(
        "--image gives {} inputs, but a formula is about one; pick it with --index, or use "
        "bnnsolve or bnnbench for all",
        size());
  }
  return at(0);
}

LoadedQuery load_query(const Source& model, const Description& description) {
  ModelFile file(model);
  return QuerySet(file, description).only();
}

}  // namespace bnn
