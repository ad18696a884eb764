// VNN-LIB 1.0 and 2.0 properties, over one network or two.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lib/property/query.hpp"

namespace bnn {

struct DeclaredTensor {
  std::string name;
  Shape shape;
  int size = 0;  // 0 until it is declared
};

struct DeclaredNetwork {
  std::string name;  // empty in VNN-LIB 1.0
  DeclaredTensor input, output;
  bool equals_first = false;

  // As the file writes it: "X_5" or "X[0,5]".
  std::string input_name(int index) const;
};

struct Vnnlib {
  std::string name;  // of the file
  std::vector<DeclaredNetwork> networks;
  Assertions assertions;
};

// What has no exact form as Assertions is refused by its line.
Vnnlib parse_vnnlib(std::string_view text, const std::string& name);
Vnnlib read_vnnlib(const std::filesystem::path& path);
// A file that reads as the query's assertions again. A second network is declared on its own.
std::string vnnlib_text(const Query& query);

// Refuses a graph whose inputs or outputs are not the declared ones.
void check_declaration(const Vnnlib& file, const DeclaredNetwork& network, const Graph& graph);

// Every float32 in the hull of the file's input boxes.
InputDomain float_domain(const Vnnlib& file);
// For networks that sum their inputs: `levels` values in each interval, with both ends. Without
// `levels`, the integers if every bound is one.
InputDomain grid_domain(const Vnnlib& file, std::optional<std::int64_t> levels);

}  // namespace bnn
