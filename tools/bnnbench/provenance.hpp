#pragma once

#include <string>

#include "formats/formula/write_formula.hpp"
#include "tools/bnnbench/journal.hpp"

namespace bnn {

// Passes a formula on, with comments at its start if the instance's row asks for them. They hold
// fixed words and a recipe's numbers, since solvers obey what some comments say.
class Provenance : public ByteSink {
 public:
  Provenance(const Row& instance, Format format, ByteSink& next);

  void write(std::string_view bytes) override;

 private:
  ByteSink& next_;
  std::string comments_;
  bool follows_header_;  // OPB's first line is its header
};

}  // namespace bnn
