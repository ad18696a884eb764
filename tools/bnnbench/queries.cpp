#include "tools/bnnbench/queries.hpp"

#include <algorithm>
#include <cstdio>
#include <numeric>
#include <set>

#include "formats/spec/index_list.hpp"
#include "formats/spec/load_query.hpp"
#include "formats/spec/option_table.hpp"
#include "formats/spec/query_settings.hpp"
#include "formats/spec/spec.hpp"
#include "formats/stream/csv.hpp"
#include "formats/stream/input.hpp"
#include "formats/stream/text.hpp"
#include "lib/base/error.hpp"

namespace bnn {

namespace {

constexpr std::int64_t kLargestListedRadius = 1 << 20;
constexpr std::uint64_t kMostListBytes = 1 << 26;

// One empty text if the option is absent.
std::vector<std::string> listed_epsilons(const Arguments& arguments) {
  const auto list = arguments.text("epsilon");
  if (!list) return {""};
  const std::string place = arguments.place("epsilon");
  std::set<double> radii;
  for (const std::string_view piece : split(*list, ',')) {
    if (const auto radius = parse_radius(piece, arguments, "epsilon")) {
      radii.insert(*radius);
      continue;
    }
    for (const std::int64_t radius :
         parse_index_list(piece, kLargestListedRadius, "radii", place)) {
      radii.insert(static_cast<double>(radius));
    }
  }
  std::vector<std::string> texts;
  texts.reserve(radii.size());
  for (const double radius : radii) texts.push_back(fmt::format("{}", radius));
  return texts;
}

Arguments with_epsilon(Arguments arguments, const std::string& epsilon) {
  if (!epsilon.empty()) arguments.options["epsilon"] = {epsilon};
  return arguments;
}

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

void add_series(const Arguments& given, const std::string& default_epsilons, bool keep_models,
                std::vector<QuerySeries>& all) {
  Arguments arguments = with_spec(given);
  if (!arguments.has("epsilon")) arguments = with_epsilon(arguments, default_epsilons);
  const std::vector<std::string> epsilons = listed_epsilons(arguments);
  const auto first = std::make_shared<const Arguments>(with_epsilon(arguments, epsilons.front()));
  auto set = std::make_shared<const QuerySet>(*first);

  std::vector<std::size_t> positions(set->size());
  std::iota(positions.begin(), positions.end(), 0);
  if (const auto wanted = arguments.integer("per-class", 1, 1 << 30)) {
    positions = picked_per_class(*set, *wanted);
  }
  const Query sample = set->at(0).query;
  std::vector<std::optional<std::int64_t>> budgets;
  budgets.reserve(epsilons.size());
  for (const std::string& epsilon : epsilons) {
    budgets.push_back(read_radius(with_epsilon(arguments, epsilon), "epsilon", sample));
  }
  const bool from_data_set = arguments.has("index") || set->size() > 1;
  if (!keep_models && positions.size() == 1) set.reset();

  const std::filesystem::path source =
      arguments.text("image").value_or(arguments.text("vnnlib").value_or(""));
  for (const std::size_t position : positions) {
    QuerySeries& series = all.emplace_back();
    for (std::size_t i = 0; i < epsilons.size(); ++i) {
      series.emplace_back([=, epsilon = epsilons[i], budget = budgets[i]] {
        BenchQuery query{set ? set->at(position) : QuerySet(*first).at(position), source.filename(),
                         epsilon, from_data_set};
        query.loaded.query.budget = budget;
        return query;
      });
    }
  }
}

// The option of each column, or null for the model and for columns that are only notes.
std::vector<const QueryOption*> list_columns(const std::vector<std::string>& header,
                                             const std::string& name) {
  std::vector<std::string> known, ignored;
  for (const QueryOption& entry : option_table()) known.push_back(entry.option.name);
  std::vector<const QueryOption*> columns;
  for (const std::string& column : header) {
    const std::size_t found = std::find(known.begin(), known.end(), column) - known.begin();
    columns.push_back(found < known.size() ? &option_table()[found] : nullptr);
    if (columns.back() != nullptr || column == "model" || column.empty()) continue;
    if (const std::string hint = suggestion(column, known); !hint.empty() && column.size() > 4) {
      fail("{}: unknown column '{}'{}", name, excerpt(column), hint);
    }
    ignored.push_back(excerpt(column));
  }
  if (!ignored.empty()) {
    fmt::print(stderr, "note: these columns of {} are no query options and are not used: {}\n",
               name, join(ignored, ", "));
  }
  return columns;
}

void set_listed_option(const QueryOption& entry, const std::string& value,
                       const std::filesystem::path& folder, Arguments& arguments) {
  const std::string& name = entry.option.name;
  arguments.options[name] = {entry.is_path(value) ? (folder / value).string() : value};
  if (entry.kind == QueryOption::Kind::Switch && arguments.choice(name, {"false", "true"}) == 0U) {
    arguments.options.erase(name);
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
  const std::vector<const QueryOption*> columns = list_columns(header, path);
  while (reader.next(fields)) {
    const std::string origin = fmt::format("{}, line {}", path.string(), reader.line());
    if (fields.size() != header.size()) {
      fail("{}: it has {} fields, but the header has {}", origin, fields.size(), header.size());
    }
    Arguments arguments = flags;
    arguments.positional.front() = path.parent_path() / trim(fields[model]);
    try {
      for (std::size_t i = 0; i < fields.size(); ++i) {
        if (columns[i] == nullptr || fields[i].empty() || flags.has(header[i])) continue;
        set_listed_option(*columns[i], std::string(trim(fields[i])), path.parent_path(), arguments);
      }
      add_series(arguments, default_epsilons, false, all);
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
    add_series(arguments, default_epsilons, true, all);
  }
  return all;
}

}  // namespace bnn
