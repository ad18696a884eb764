#include "formats/spec/option_table.hpp"

#include <algorithm>

#include "formats/spec/index_list.hpp"
#include "formats/spec/input_options.hpp"
#include "formats/spec/load_query.hpp"
#include "lib/base/error.hpp"

namespace bnn {

namespace {

constexpr unsigned bit_of(Property property) { return 1U << static_cast<unsigned>(property); }

constexpr unsigned kLabelled = bit_of(Property::Robustness) | bit_of(Property::Universal);
constexpr unsigned kExcluding = bit_of(Property::Robustness) | bit_of(Property::Inversion);
constexpr unsigned kGlobal = bit_of(Property::GlobalRobustness);
constexpr unsigned kEquivalence = bit_of(Property::Equivalence);
constexpr unsigned kVnnlib = bit_of(Property::Assertions);
constexpr unsigned kWithImage = kLabelled | kExcluding | kEquivalence;
constexpr unsigned kNamed = kWithImage | kGlobal;

class Combinations {
 public:
  explicit Combinations(const Arguments& arguments) : arguments_(arguments) {}

  bool has_any(std::initializer_list<const char*> names) const {
    return std::any_of(names.begin(), names.end(),
                       [&](const char* name) { return arguments_.has(name); });
  }
  void needs(const std::string& name, std::initializer_list<const char*> partners) const {
    if (!arguments_.has(name) || has_any(partners)) return;
    fail("{}: it means nothing without --{}; add that, or drop it", arguments_.place(name),
         *partners.begin());
  }
  void excludes(const std::string& name, const std::string& other) const {
    if (!arguments_.has(name) || !arguments_.has(other)) return;
    fail("{}: it cannot go with --{}; keep one", arguments_.place(name), other);
  }

 private:
  const Arguments& arguments_;
};

void check_combinations(const Arguments& arguments, Property property, const std::string& name) {
  const Combinations given(arguments);
  const auto require = [&](bool applies, const char* option, const char* meaning) {
    if (applies && !arguments.has(option)) fail("{} needs --{}, {}", name, option, meaning);
  };
  require((bit_of(property) & kLabelled) != 0, "image", "the input to start from");
  require(property == Property::Universal, "rho", "the fraction of the images to misclassify");
  require(property == Property::Equivalence, "other", "the second model");
  require(property == Property::Inversion, "target", "the class to reach");
  if (property == Property::GlobalRobustness || arguments.has("image")) {
    require(!given.has_any({"mask", "salient", "minimize"}), "epsilon",
            "--mask or --minimize to say how far the input may change");
  } else {
    for (const char* option : {"index", "epsilon", "mask", "salient", "minimize"}) {
      given.needs(option, {"image"});
    }
  }
  given.needs("norm", {"epsilon", "minimize", "mask", "exclude", "distance"});
  given.needs("count-over", {"count"});
  given.needs("exclude-distance", {"exclude"});
  given.excludes("label", "labels");
  given.excludes("count", "minimize");
}

}  // namespace

bool QueryOption::is_path(std::string_view value) const {
  return kind == Kind::Path || (kind == Kind::PathOrList && !looks_like_index_list(value));
}

const std::vector<QueryOption>& option_table() {
  using enum QueryOption::Kind;
  static const std::vector<QueryOption> table = {
      {{"property", "NAME",
        "robustness (default), global-robustness, universal, equivalence or inversion"},
       Single,
       kNamed},
      {{"image", "FILE", "the input or data set: PNG, JPEG, PNM, BMP, .npy, CSV or IDX"},
       Path,
       kWithImage},
      {{"index", "LIST", "which entries of the data set, from 0: 7, 0-199 or 1,5 (default: all)"},
       List,
       kWithImage},
      {{"label", "CLASS", "the class to keep (default: the network's own prediction)"},
       Single,
       kLabelled},
      {{"labels", "FILE", "a label for each entry of the data set: IDX, .npy or CSV"},
       Path,
       kLabelled},
      {{"target", "CLASS", "the class to reach (default: any other class)"},
       Single,
       kNamed & ~kEquivalence},
      {{"epsilon", "RADIUS", "how far the input may change, in steps of the input values"},
       List,
       kNamed},
      {{"norm", "NORM", "inf (default), 0, 1 or 2"}, Single, kNamed},
      {{"mask", "FILE|LIST",
        "only these inputs may change: an image whose other inputs are 0, or a list like 3,10-12"},
       PathOrList,
       kNamed},
      {{"salient", "FRACTION", "only this most salient fraction of the inputs may change"},
       Single,
       kWithImage},
      {{"range", "LOW:HIGH", "the integer values that an input takes (default: 0:255)"},
       Range,
       kNamed},
      {{"divide", "LIST",
        "the network sees (value / divide - mean) / std; one number, or one for each channel "
        "(default: 1)"},
       List,
       kNamed},
      {{"mean", "LIST", "see --divide (default: 0)"}, List, kNamed},
      {{"std", "LIST", "see --divide (default: 1)"}, List, kNamed},
      {{"other", "MODEL", "the second model, for equivalence or VNN-LIB over two networks"},
       Path,
       kEquivalence | kVnnlib},
      {{"other-divide", "LIST", "--divide for the second model, where it differs"},
       List,
       kEquivalence},
      {{"other-mean", "LIST", "--mean for the second model, where it differs"}, List, kEquivalence},
      {{"other-std", "LIST", "--std for the second model, where it differs"}, List, kEquivalence},
      {{"rho", "FRACTION", "universal: the fraction of the images that must be misclassified"},
       Single,
       bit_of(Property::Universal)},
      {{"margin", "NUMBER", "global-robustness: only inputs whose top output leads by this much"},
       Single,
       kGlobal},
      {{"ties", "RULE", "first (default: the lowest index wins a tie) or violate"}, Single, kNamed},
      {{"knife-edge", "WHICH",
        "whose rounding counts: all (default: every runtime's), sums (only of inexact sums) or "
        "none"},
       Single,
       kNamed | kVnnlib},
      {{"minimize", "",
        "find the nearest witness, within --epsilon if given; the L2 cost is the squared distance"},
       Switch,
       kNamed},
      {{"count", "", "count the witnesses"}, Switch, kNamed},
      {{"count-over", "WHAT", "inputs (default) or binarized patterns"}, Single, kNamed},
      {{"exclude", "FILE", "an earlier witness that must not be found again; may be repeated",
        true},
       Path,
       kExcluding},
      {{"exclude-distance", "RADIUS",
        "also exclude everything this near to them, in --norm (default: 0)"},
       Single,
       kExcluding},
      {{"vnnlib", "FILE", "a VNN-LIB property; the same as naming it after the model"},
       Path,
       kVnnlib},
      {{"grid-levels", "N",
        "VNN-LIB, where the first layer sums its inputs: the values tried in each interval "
        "(default: the integers if all bounds are integers, else 16)"},
       Single,
       kVnnlib},
  };
  return table;
}

const std::vector<std::string>& choices_of(const std::string& option) {
  static const std::map<std::string, std::vector<std::string>> choices = {
      {"property", {"robustness", "global-robustness", "universal", "equivalence", "inversion"}},
      {"norm", {"inf", "0", "1", "2"}},
      {"ties", {"first", "violate"}},
      {"knife-edge", {"none", "sums", "all"}},
      {"count-over", {"inputs", "patterns"}},
  };
  return choices.at(option);
}

OptionGroup query_options() {
  OptionGroup group{"Query options (each is also a key of SPEC.toml)"};
  for (const QueryOption& entry : option_table()) group.options.push_back(entry.option);
  return group;
}

OptionGroup input_options() {
  const std::vector<std::string> names = {"image", "index", "range", "divide", "mean", "std"};
  OptionGroup group{"Input options", query_options().options};
  std::erase_if(group.options, [&](const Option& option) {
    return std::find(names.begin(), names.end(), option.name) == names.end();
  });
  return group;
}

Property checked_property(const Arguments& arguments) {
  const bool vnnlib = arguments.has("vnnlib");
  const Property property =
      vnnlib ? Property::Assertions : read_choice(arguments, "property", Property::Robustness);
  const std::string name =
      vnnlib ? "a VNN-LIB query"
             : "the property " + choices_of("property")[static_cast<int>(property)];
  for (const QueryOption& entry : option_table()) {
    if (!arguments.has(entry.option.name) || (entry.properties & bit_of(property)) != 0) continue;
    fail("{}: {} does not use it; drop it{}", arguments.place(entry.option.name), name,
         vnnlib || entry.properties == kVnnlib ? "" : ", or choose another --property");
  }
  check_combinations(arguments, property, name);
  return property;
}

}  // namespace bnn
