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

void add_series(const std::filesystem::path& model, const Description& row,
                const Arguments& arguments, const std::string& default_epsilons, bool keep_models,
                std::vector<QuerySeries>& all) {
  const auto description = std::make_shared<Description>(describe_query(arguments, row));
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
  if (!keep_models && positions.size() == 1) set.reset();

  const Source source = description->image.value_or(description->vnnlib.value_or(Source{}));
  for (const std::size_t position : positions) {
    QuerySeries& series = all.emplace_back();
    for (std::size_t i = 0; i < std::max<std::size_t>(radii.size(), 1); ++i) {
      series.emplace_back([=, epsilon = radii.empty() ? "" : fmt::format("{}", radii[i])] {
        ModelFile file({model});
        return BenchQuery{set ? set->at(position, i) : QuerySet(file, *description).at(position, i),
                          source.path.filename(), epsilon, from_data_set};
      });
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
void add_listed_series(const Arguments& flags, const std::string& default_epsilons,
                       std::vector<QuerySeries>& all) {
  const std::filesystem::path path = flags.positional.front();
  const std::string text = read_file(path, kMostListBytes);
  std::vector<std::string> header, fields;
  CsvReader reader = below_list_header(text, path, header);
  const std::size_t model = std::find(header.begin(), header.end(), "model") - header.begin();
  check_columns(header, path);
  while (reader.next(fields)) {
    const std::string origin = fmt::format("{}, line {}", path.string(), reader.line());
    if (fields.size() != header.size()) {
      fail("{}: it has {} fields, but the header has {}", origin, fields.size(), header.size());
    }
    try {
      Description row;
      for (std::size_t i = 0; i < fields.size(); ++i) {
        const QueryOption* option = find_option(header[i]);
        if (option == nullptr || fields[i].empty() || flags.has(header[i])) continue;
        set_option(row, *option, trim(fields[i]), path.parent_path());
      }
      add_series(path.parent_path() / trim(fields[model]), row, flags, default_epsilons, false,
                 all);
    } catch (const Error& error) {
      fail("{}: {}", origin, error.what());
    }
  }
  if (all.empty()) fail("{}: it lists no query", path.string());
}

}  // namespace

OptionGroup bench_query_options() {
  OptionGroup group = query_options();
  for (Option& option : group.options) {
    if (option.name != "epsilon") continue;
    option.value = "LIST";
    option.help += "; one radius or several, such as 1,3,5 or 1-8";
  }
  group.title = "Query options (keys of SPEC.toml, and columns of LIST.csv)";
  return group;
}

Option per_class_option() {
  return {"per-class", "N",
          "with --labels: only the first N correctly classified images of each class"};
}

std::vector<QuerySeries> read_series(const Arguments& arguments,
                                     const std::string& default_epsilons) {
  std::vector<QuerySeries> all;
  if (format_ending(arguments.positional.front()) == ".csv") {
    add_listed_series(arguments, default_epsilons, all);
  } else {
    add_series(arguments.positional.front(), {}, arguments, default_epsilons, true, all);
  }
  return all;
}

}  // namespace bnn
