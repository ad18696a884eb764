#pragma once

#include <cstdint>
#include <string>

#include "formats/map/json.hpp"
#include "lib/circuit/legend.hpp"
#include "lib/query/query.hpp"

namespace bnn {

Json legend_json(const Legend& legend);

// Checks it against the query and the formula's number of variables.
Legend read_legend(const JsonField& field, const Query& query, std::int64_t variables,
                   int map_version);

}  // namespace bnn
