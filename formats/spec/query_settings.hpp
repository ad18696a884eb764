// The options that need no file but the model.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "lib/query/query.hpp"
#include "tools/common/program.hpp"

namespace bnn {

// Sets the norm, budget, target, margin, tie rule, exclusion cost, minimize and count of a query
// that has its models.
void read_settings(const Arguments& arguments, Query& query);

// A number, or a fraction such as 8/255 of `divide`, in steps of the input values. Empty for
// any other text.
std::optional<double> parse_radius(std::string_view text, const Arguments& arguments,
                                   const std::string& option);

// The largest cost within the radius that `option` gives, in the query's norm.
std::optional<std::int64_t> read_radius(const Arguments& arguments, const std::string& option,
                                        const Query& query);

std::optional<ClassIndex> read_class(const Arguments& arguments, const std::string& option,
                                     const Model& model);

// A number above 0 and at most 1.
std::optional<double> read_fraction(const Arguments& arguments, const std::string& option);

// ceil(fraction * count), for the decimal that the user wrote: 0.07 of 100 is 7.
int share_of(double fraction, int count);

}  // namespace bnn
