// A resolved query as JSON: the heart of a map, and the spec in an archive.
#pragma once

#include <string>

#include "formats/map/json.hpp"
#include "lib/query/query.hpp"

namespace bnn {

Json domain_json(const InputDomain& domain);
InputDomain read_domain(const JsonField& field, int input_count);

// Everything but the models.
Json query_json(const Query& query);
// Completes a query that has its models, and validates it.
void read_query(const JsonField& field, Query& query);

// Wide enough for every input value, and for the difference of two.
inline constexpr Interval kStoredValues{-(std::int64_t{1} << 33), std::int64_t{1} << 33};

// Empty without the field.
std::vector<std::string> read_names(const std::optional<JsonField>& field, int count);
Interval read_interval(const JsonField& field, Interval allowed);

}  // namespace bnn
