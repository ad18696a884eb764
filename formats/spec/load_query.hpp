// From a model and a description to queries.
#pragma once

#include <functional>

#include "formats/spec/input_options.hpp"
#include "formats/spec/load_models.hpp"
#include "lib/query/witness.hpp"

namespace bnn {

// Validates the description and reads its data once. A property with one image gives a query for
// each chosen entry of the data set, but for those whose label is the target; every other gives
// one.
class QuerySet {
 public:
  // Hears how many images have a query of their own, before the model is lowered.
  using OnImages = std::function<void(std::size_t count)>;

  QuerySet(ModelFile& model, const Description& description, const OnImages& on_images = {});

  std::size_t size() const {
    return common_.query.traits().perturbs || chosen_.empty() ? 1 : chosen_.size();
  }
  std::size_t left_out() const { return images_.points.size() - chosen_.size(); }
  // In steps of the input values, ascending; empty without `epsilon`.
  const std::vector<double>& radii() const { return radii_; }
  // Whether the labels come from the user and not from the network's own predictions.
  bool has_given_labels() const { return !images_.labels.empty(); }

  // Of the file or folder that holds the images.
  const std::string& image_name() const { return images_.name; }
  // The place in that of the image at this position.
  std::int64_t index_at(std::size_t position) const { return images_.indices[chosen_[position]]; }
  // Whether each query is about one image.
  bool is_by_image() const { return !chosen_.empty() && !common_.query.traits().perturbs; }

  // Safe to call from several threads. The results share their models.
  LoadedQuery at(std::size_t position, std::size_t radius = 0) const;
  // One of those at another radius. Nothing else depends on that, so the regions are nested.
  LoadedQuery at_radius(LoadedQuery loaded, std::size_t radius) const;
  // Fails when there are several.
  LoadedQuery only() const;
  void refuse_several_radii() const;

 private:
  void read_region(const Description& description);
  void read_exclusions(const Description& description);

  std::shared_ptr<const Model> model_at(std::size_t position) const;
  Prediction label_at(const Model& model, std::size_t position) const;

  void pass_over_target_class(const Description& description);

  LoadedQuery common_;  // without images
  Images images_;
  std::vector<std::size_t> chosen_;  // positions in `images_`
  std::vector<double> radii_;
  std::string radii_place_;
  bool keeps_input_ = false;  // only weights change
};

LoadedQuery load_query(const Source& model, const Description& description);

}  // namespace bnn
