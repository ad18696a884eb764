// A data set's results as one HTML page, to hand to a reviewer.
#pragma once

#include <string>

#include "formats/data_set/run.hpp"

namespace bnn {

std::string report_page(const DataSetRun& run);

}  // namespace bnn
