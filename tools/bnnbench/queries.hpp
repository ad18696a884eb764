// The many queries that a bnnbench command line stands for.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "formats/spec/loaded_query.hpp"
#include "lib/query/answer.hpp"
#include "lib/query/description.hpp"
#include "tools/bnnbench/dials.hpp"
#include "tools/common/program.hpp"

namespace bnn {

struct BenchQuery {
  LoadedQuery loaded;
  std::string image;    // the name of the image or VNN-LIB file, if there is one
  std::string epsilon;  // likewise
  bool from_data_set = false;
  std::string recipe;
  Setting dials;  // the numeric options that have no column of their own in a manifest
  std::optional<Answer> known;  // by construction
};

// One input, as a query for each value of a dial; radii ascend. The queries are made on demand,
// from any thread, so that a long list does not fill the memory.
using QuerySeries = std::vector<std::function<BenchQuery()>>;

// Whether the option is one number in a query. Radii are a list there too.
bool is_dial(const QueryOption& option);
// The query options, with lists for the numbers.
OptionGroup bench_query_options();
Option per_class_option();

struct SeriesPlan {
  std::string dial = "epsilon";  // the option that each series runs along
  std::string default_epsilons;  // for queries that have none
};

// From "MODEL [SPEC]", a CSV list of queries or a recipe, with the flags.
std::vector<QuerySeries> read_series(const Arguments& arguments, const SeriesPlan& plan = {});

}  // namespace bnn
