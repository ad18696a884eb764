// Python's keyword arguments as the options of the command line.
#pragma once

#include <pybind11/pybind11.h>

#include <string>
#include <vector>

#include "lib/query/description.hpp"
#include "tools/common/program.hpp"

namespace bnn::python {

namespace py = pybind11;

// File names need not be UTF-8.
std::string path_of(py::handle value);

// A path, the content of a file, or anything that NumPy takes for an array. `name` is for messages.
Source source_of(py::handle value, const std::string& name);

struct Keywords {
  // A keyword is an option of one of the groups or, with `takes_query`, of the query, with "_" for
  // "-". None and False leave it out.
  Keywords(const py::kwargs& given, const std::vector<OptionGroup>& groups,
           bool takes_query = true);

  Description description;
  Arguments arguments;
};

}  // namespace bnn::python
