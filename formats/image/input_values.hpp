#pragma once

#include <functional>
#include <span>
#include <string>

#include "lib/network/input_domain.hpp"

namespace bnn {

// A file's numbers as the integers of a domain. They are those integers themselves or, if they are
// `fractional` in the file, the floats that the network sees for them. `place` is for messages,
// whose advice has to fit the numbers of all entries.
using AllNumbers = std::function<std::vector<double>()>;
Point to_input_values(std::span<const double> numbers, bool fractional, const InputDomain& domain,
                      const std::string& place, const AllNumbers& all_numbers);

}  // namespace bnn
