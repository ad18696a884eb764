// The many queries that a bnnbench command line stands for.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "formats/spec/loaded_query.hpp"
#include "tools/common/program.hpp"

namespace bnn {

struct BenchQuery {
  LoadedQuery loaded;
  std::string image;    // the name of the image or VNN-LIB file, if there is one
  std::string epsilon;  // likewise
  bool from_data_set = false;
};

// One input, as a query for each radius in ascending order. The queries are made on demand, from
// any thread, so that a long list does not fill the memory.
using QuerySeries = std::vector<std::function<BenchQuery()>>;

// The query options, with a list for `epsilon`.
OptionGroup bench_query_options();
Option per_class_option();

// From "MODEL [SPEC]" or from a CSV list of queries, with the flags. `default_epsilons` is for
// queries that have none.
std::vector<QuerySeries> read_series(const Arguments& arguments,
                                     const std::string& default_epsilons = "");

}  // namespace bnn
