#include "tools/bnnbench/queries.hpp"

#include <algorithm>
#include <cstdio>
#include <numeric>
#include <set>

#include "formats/spec/option_text.hpp"
#include "formats/stream/csv.hpp"
#include "formats/stream/input.hpp"
#include "formats/stream/text.hpp"
#include "lib/base/error.hpp"
#include "tools/bnnbench/recipe_queries.hpp"
#include "tools/common/query_options.hpp"

namespace bnn {

namespace {

constexpr std::uint64_t kMostListBytes = 1 << 26;

// The first correctly classified images of each class.
std::vector<std::size_t> picked_per_class(const QuerySet& set, std::int64_t wanted) {
  if (!set.has_given_labels() || set.at(0).query.property != Property::Robustness) {
    fail("--per-class: it picks correctly classified images for robustness; give their --labels");
  }
  std::vector<std::int64_t> taken(set.at(0).query.model->class_count());
  std::vector<std::size_t> positions;
  const std::size_t total = wanted * taken.size();
  for (std::size_t position = 0; position < set.size() && positions.size() < total; ++position) {
    const Query query = set.at(position).query;
    const ClassIndex label = query.labels.front();
    if (taken[label.value] == wanted) continue;
    if (predict(*query.model, query.images.front()).top != label) continue;
    ++taken[label.value];
    positions.push_back(position);
  }
  if (positions.empty()) fail("--per-class: no image is classified as its label; check --labels");
  if (positions.size() < total) {
    fmt::print(stderr, "note: --per-class found only {} of {} images\n", positions.size(), total);
  }
  return positions;
}

// Where the queries of one command line, or of one row of a list, come from.
struct Origin {
  std::filesystem::path model;
  Description row;
  Arguments arguments;
  bool keeps_model = true;
};

// A series over the radii for each image.
std::vector<QuerySeries> radius_series(const Origin& origin, Setting dials,
                                       const std::string& default_epsilons) {
  Arguments arguments = origin.arguments;
  for (const auto& [name, value] : dials) arguments.options[name] = {value};
  dials.erase("label");
  dials.erase("target");
  const std::filesystem::path model = origin.model;
  const auto description = std::make_shared<Description>(describe_query(arguments, origin.row));
  if (!description->epsilon && !default_epsilons.empty())
    set_option(*description, *find_option("epsilon"), default_epsilons);
  auto set = std::make_shared<const QuerySet>(load_queries(model, *description));

  std::vector<std::size_t> positions(set->size());
  std::iota(positions.begin(), positions.end(), 0);
  if (const auto wanted = arguments.integer("per-class", 1, 1 << 30)) {
    positions = picked_per_class(*set, *wanted);
  }
  const std::vector<double> radii = set->radii();
  const bool from_data_set = description->index || set->size() > 1;
  if (!origin.keeps_model && positions.size() == 1) set.reset();

  const Source source = description->image.value_or(description->vnnlib.value_or(Source{}));
  std::vector<QuerySeries> all;
  for (const std::size_t position : positions) {
    QuerySeries& series = all.emplace_back();
    for (std::size_t i = 0; i < std::max<std::size_t>(radii.size(), 1); ++i) {
      series.emplace_back([=, epsilon = radii.empty() ? "" : fmt::format("{}", radii[i])] {
        ModelFile file({model});
        return BenchQuery{set ? set->at(position, i) : QuerySet(file, *description).at(position, i),
                          source.path.filename(),
                          epsilon,
                          from_data_set,
                          "",
                          dials};
      });
    }
  }
  return all;
}

void add_series(const Origin& origin, const SeriesPlan& plan, std::vector<QuerySeries>& all) {
  Setting lists;
  for (const auto& [name, texts] : origin.arguments.options) {
    if (const QueryOption* option = find_option(name); option != nullptr && is_dial(*option))
      lists[name] = texts.back();
  }
  for (const std::vector<Setting>& settings : settings_along(plan.dial, lists)) {
    const std::size_t first = all.size();
    for (const Setting& setting : settings) {
      std::size_t place = first;
      for (QuerySeries& radii : radius_series(origin, setting, plan.default_epsilons)) {
        if (!lists.contains(plan.dial)) {
          all.push_back(std::move(radii));
          continue;
        }
        // Along another dial, each image at each radius is a series.
        for (auto& query : radii) {
          if (place == all.size()) all.emplace_back();
          all[place++].push_back(std::move(query));
        }
      }
    }
  }
}

// Columns other than the model's and the options' are only notes.
void check_columns(const std::vector<std::string>& header, const std::string& name) {
  const std::vector<std::string> known = option_names();
  std::vector<std::string> ignored;
  for (const std::string& column : header) {
    if (find_option(column) != nullptr || column == "model" || column.empty()) continue;
    if (const std::string hint = suggestion(column, known); !hint.empty() && column.size() > 4) {
      fail("{}: unknown column '{}'{}", name, excerpt(column), hint);
    }
    ignored.push_back(excerpt(column));
  }
  if (!ignored.empty()) {
    fmt::print(stderr, "note: these columns of {} are no query options and are not used: {}\n",
               name, join(ignored, ", "));
  }
}

// Leaves the reader below the first row that has the field "model", whatever separates its fields.
CsvReader below_list_header(std::string_view text, const std::string& name,
                            std::vector<std::string>& header) {
  for (const char separator : {',', ';', '\t'}) {
    CsvReader reader(text, name, separator);
    while (reader.next(header)) {
      for (std::string& column : header) column = lower_case(trim(column));
      if (std::count(header.begin(), header.end(), "model") > 0) return reader;
    }
  }
  fail("{}: a line must name the columns, such as model,image,epsilon", name);
}

// A row of the list sets the options that the flags leave open.
void add_listed_series(const Arguments& flags, const SeriesPlan& plan,
                       std::vector<QuerySeries>& all) {
  const std::filesystem::path path = flags.positional.front();
  const std::string text = read_file(path, kMostListBytes);
  std::vector<std::string> header, fields;
  CsvReader reader = below_list_header(text, path, header);
  const std::size_t model = std::find(header.begin(), header.end(), "model") - header.begin();
  check_columns(header, path);
  while (reader.next(fields)) {
    const std::string place = fmt::format("{}, line {}", path.string(), reader.line());
    if (fields.size() != header.size()) {
      fail("{}: it has {} fields, but the header has {}", place, fields.size(), header.size());
    }
    try {
      Origin origin{path.parent_path() / trim(fields[model]), {}, flags, false};
      for (std::size_t i = 0; i < fields.size(); ++i) {
        const QueryOption* option = find_option(header[i]);
        if (option == nullptr || fields[i].empty() || flags.has(header[i])) continue;
        if (is_dial(*option)) {
          origin.arguments.options[header[i]] = {fields[i]};
        } else {
          set_option(origin.row, *option, trim(fields[i]), path.parent_path());
        }
      }
      add_series(origin, plan, all);
    } catch (const Error& error) {
      fail("{}: {}", place, error.what());
    }
  }
  if (all.empty()) fail("{}: it lists no query", path.string());
}

}  // namespace

bool is_dial(const QueryOption& option) {
  return option.holds<std::int64_t>() || option.holds<double>() || option.holds<Radius>();
}

OptionGroup bench_query_options() {
  OptionGroup group = query_options();
  for (Option& option : group.options) {
    if (option.name == "epsilon" || is_dial(*find_option(option.name))) option.value = "LIST";
  }
  group.title = "Query options (keys of SPEC.toml, and columns of LIST.csv); a LIST is as 1,3,5-8";
  return group;
}

Option per_class_option() {
  return {"per-class", "N",
          "with --labels: only the first N correctly classified images of each class"};
}

std::vector<QuerySeries> read_series(const Arguments& arguments, const SeriesPlan& plan) {
  if (const auto name = arguments.text("recipe")) {
    arguments.refuse("recipe", !arguments.positional.empty(),
                     "it makes its own network; drop the file");
    return recipe_series(recipe_named(*name), arguments, plan.dial);
  }
  if (arguments.positional.empty()) fail("name a model or a list of queries, or give --recipe");
  for (const char* dial : {"width", "depth", "fan-in"})
    arguments.refuse(dial, true, "it belongs to --recipe");
  std::vector<QuerySeries> all;
  if (format_ending(arguments.positional.front()) == ".csv") {
    add_listed_series(arguments, plan, all);
  } else {
    add_series({arguments.positional.front(), {}, arguments}, plan, all);
  }
  return all;
}

}  // namespace bnn
