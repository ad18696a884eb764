// The rules that a query must keep, whoever states it.
#pragma once

#include "lib/query/description.hpp"

namespace bnn {

// Needs no file. Refuses options that the property would ignore, combinations that are incomplete
// or contradict each other, and numbers out of range.
Property validate(const Description& description);

// Sets all that needs no data in a query that has its models, except the budget.
void apply_settings(const Description& description, Query& query);

// Refuses a query whose parts do not fit its property. Every loaded query and every map passes it.
void validate(const Query& query);

// The radii of `epsilon` in steps of the input values, ascending and each once.
std::vector<double> radii_of(const Description& description);
// The largest cost within a radius, in the query's norm.
std::int64_t cost_within(double radius, const Query& query, const std::string& place);

// The list's numbers in order, each once. They count `count` things, such as "the inputs".
std::vector<std::int64_t> listed_indices(const IndexList& list, std::int64_t count,
                                         const std::string& things, const std::string& place);

// Above 0 and at most 1.
void check_fraction(std::optional<double> fraction, const std::string& place);
// ceil(fraction * count), for the decimal that the user wrote: 0.07 of 100 is 7.
int share_of(double fraction, int count);

}  // namespace bnn
