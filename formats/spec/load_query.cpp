#include "formats/spec/load_query.hpp"

#include <numeric>

#include "formats/image/data_set.hpp"
#include "lib/base/error.hpp"
#include "lib/compile/saliency.hpp"
#include "lib/query/validate.hpp"

namespace bnn {
namespace {

std::vector<bool> read_mask_option(const Description& description, const Graph& graph) {
  std::vector<bool> mask(graph.input_count);
  if (const auto* list = std::get_if<IndexList>(&*description.mask)) {
    for (const auto input :
         listed_indices(*list, graph.input_count, "the inputs", description.place("mask")))
      mask[input] = true;
    return mask;
  }
  const auto& file = std::get<Source>(*description.mask);
  mask = read_mask(open_data(file), graph.input_shape);
  if (std::find(mask.begin(), mask.end(), true) == mask.end()) {
    fail("{}: every value is 0, so nothing could change; mark the inputs that may",
         file.path.string());
  }
  return mask;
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

QuerySet::QuerySet(ModelFile& model, const Description& description)
    : radii_place_(description.place("epsilon")) {
  const Property property = validate(description);
  common_ = load_models(model, description);
  common_.salient = description.salient;
  Query& query = common_.query;
  query.property = property;
  apply_settings(description, query);
  radii_ = radii_of(description);
  for (const double radius : radii_) cost_within(radius, query, radii_place_);

  if (!description.spec.empty()) common_.inputs.push_back(description.spec);
  for (const auto* file : {&description.image, &description.labels, &description.vnnlib}) {
    if (*file) common_.inputs.push_back((*file)->path);
  }
  if (description.mask) {
    query.mask = read_mask_option(description, query.model->graph);
    if (const auto* file = std::get_if<Source>(&*description.mask))
      common_.inputs.push_back(file->path);
  }
  if (const auto* file =
          description.class_names ? std::get_if<Source>(&*description.class_names) : nullptr)
    common_.inputs.push_back(file->path);
  for (const Source& file : description.exclude.value_or(std::vector<Source>())) {
    for (Point& point : read_images({.image = file}, *query.model).points)
      query.excluded.push_back(std::move(point));
    common_.inputs.push_back(file.path);
  }
  if (!description.image) {
    query.class_names = read_class_names(description, query.model->class_count());
    return;
  }

  images_ = read_images(description, *query.model, query.traits().keeps_labels);
  common_.image_name = images_.name;
  query.class_names = images_.class_names;
  chosen_.resize(images_.points.size());
  std::iota(chosen_.begin(), chosen_.end(), 0);
  if (description.rho)
    query.images_to_fool = share_of(*description.rho, static_cast<int>(chosen_.size()));

  read_given_labels(description, query.model->class_count(), images_);
  if (query.traits().keeps_labels && query.target) pass_over_target_class(description);
}

Prediction QuerySet::label_at(std::size_t position) const {
  if (has_given_labels()) return {{static_cast<int>(images_.labels[position])}};
  return predict(*common_.query.model, images_.points[position]);
}

// An image cannot be moved to the class that it has.
void QuerySet::pass_over_target_class(const Description& description) {
  const Query& query = common_.query;
  std::vector<std::size_t> others = chosen_;
  std::erase_if(others,
                [&](std::size_t position) { return label_at(position).top == query.target; });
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
  if (!radii_.empty()) query.budget = cost_within(radii_.at(radius), query, radii_place_);
  const std::span<const std::size_t> all = chosen_;
  for (const std::size_t image : size() == 1 ? all : all.subspan(position, 1)) {
    query.images.push_back(images_.points[image]);
    loaded.indices.push_back(images_.indices[image]);
    if (is_by_image() && !images_.files.empty()) loaded.image_name += "/" + images_.files[image];
    if (!query.traits().keeps_labels) continue;
    const Prediction kept = label_at(image);
    if (!kept.rivals.empty())
      query.rival_labels[static_cast<int>(query.labels.size())] = kept.rivals;
    query.labels.push_back(kept.top);
  }
  if (loaded.salient) query.mask = salient_mask(query, *loaded.salient);
  if (std::find(query.mask.begin(), query.mask.end(), false) == query.mask.end())
    query.mask.clear();
  validate(query);
  return loaded;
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
