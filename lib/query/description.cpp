#include "lib/query/description.hpp"

#include "lib/base/error.hpp"

namespace bnn {

std::span<const QueryOption> option_table() {
  using D = Description;
  static constexpr auto kTable = std::to_array<QueryOption>({
      {"property", &D::property, "NAME",
       "robustness (default), global-robustness, universal, equivalence, inversion or "
       "monotonicity"},
      {"image", &D::image, "FILE",
       "the input or data set: PNG, JPEG, PNM, BMP, .npy, .npz, CSV, IDX or a folder of pictures"},
      {"index", &D::index, "LIST",
       "which entries of the data set, from 0: 7, 0-199 or 1,5 (default: all)"},
      {"label", &D::label, "CLASS", "the class to keep (default: the network's own prediction)"},
      {"labels", &D::labels, "FILE", "a label for each entry of the data set: IDX, .npy or CSV"},
      {"class-names", &D::class_names, "FILE|LIST",
       "a name for each class, with commas or on the lines of a file"},
      {"target", &D::target, "CLASS", "the class to reach (default: any other class)"},
      {"epsilon", &D::epsilon, "RADIUS",
       "how far the input may change, in steps of the input values"},
      {"norm", &D::norm, "NORM", "inf (default), 0, 1 or 2"},
      {"mask", &D::mask, "FILE|LIST",
       "only these inputs may change: an image whose other inputs are 0, or a list like 3,10-12 or "
       "age,income"},
      {"patch", &D::patch, "HxW", "only one rectangle of this size may change, at any position"},
      {"weight-flips", &D::weight_flips, "K",
       "up to this many binary weights may change sign as well"},
      {"tolerance", &D::tolerance, "NUMBER",
       "for a regression: a witness moves an output by more than this"},
      {"rising", &D::rising, "LIST",
       "monotonicity: raising these inputs never lowers the output or class"},
      {"falling", &D::falling, "LIST", "monotonicity: raising these inputs never raises it"},
      {"features", &D::features, "FILE",
       "a CSV table of name,low,high,step,epsilon,group with a row for each input"},
      {"max-steps", &D::max_steps, "N",
       "under norm inf, no feature moves more steps than this, whatever its own epsilon"},
      {"salient", &D::salient, "FRACTION",
       "only this most salient fraction of the inputs may change"},
      {"range", &D::range, "LOW:HIGH", "the integer values that an input takes (default: 0:255)"},
      {"divide", &D::divide, "LIST",
       "the network sees (value / divide - mean) / std; one number, or one for each channel "
       "(default: 1)"},
      {"mean", &D::mean, "LIST", "see --divide (default: 0)"},
      {"std", &D::std, "LIST", "see --divide (default: 1)"},
      {"output", &D::output, "NAME",
       "the graph output to use, by name or by number from 0 (default: the first)"},
      {"other", &D::other, "MODEL",
       "the second model, for equivalence or VNN-LIB over two networks"},
      {"other-divide", &D::other_divide, "LIST", "--divide for the second model, where it differs"},
      {"other-mean", &D::other_mean, "LIST", "--mean for the second model, where it differs"},
      {"other-std", &D::other_std, "LIST", "--std for the second model, where it differs"},
      {"other-output", &D::other_output, "NAME", "--output for the second model, where it differs"},
      {"rho", &D::rho, "FRACTION",
       "universal: the fraction of the images that must be misclassified"},
      {"margin", &D::margin, "NUMBER",
       "global-robustness: only inputs whose top output leads by this much"},
      {"ties", &D::ties, "RULE", "first (default: the lowest index wins a tie) or violate"},
      {"knife-edge", &D::knife_edge, "WHICH",
       "whose rounding counts: all (default: every runtime's), sums (only of inexact sums) or "
       "none"},
      {"minimize", &D::minimize, "",
       "find the nearest witness, within --epsilon if given; the L2 cost is the squared distance"},
      {"count", &D::count, "", "count the witnesses"},
      {"count-over", &D::count_over, "WHAT", "inputs (default) or binarized patterns"},
      {"exclude", &D::exclude, "FILE",
       "an earlier witness that must not be found again; may be repeated"},
      {"exclude-distance", &D::exclude_distance, "RADIUS",
       "also exclude everything this near to them, in --norm (default: 0)"},
      {"vnnlib", &D::vnnlib, "FILE", "a VNN-LIB property; the same as naming it after the model"},
      {"grid-levels", &D::grid_levels, "N",
       "VNN-LIB, where the first layer sums its inputs: the values tried in each interval "
       "(default: the integers if all bounds are integers, else 16)"},
  });
  return kTable;
}

const QueryOption* find_option(std::string_view name) {
  const auto found = std::ranges::find(option_table(), name, &QueryOption::name);
  return found == option_table().end() ? nullptr : &*found;
}

bool Description::has(std::string_view option) const {
  const QueryOption* entry = find_option(option);
  invariant(entry != nullptr);
  return std::visit([&](auto member) { return static_cast<bool>(this->*member); }, entry->member);
}

std::string Description::place(std::string_view option) const {
  const auto origin = origins.find(option);
  return (origin == origins.end() ? "--" : origin->second + ": ") + std::string(option);
}

}  // namespace bnn
