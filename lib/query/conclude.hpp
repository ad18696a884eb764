// The one way from what an engine, a solver or a proof says of a formula to an answer to its query.
#pragma once

#include <optional>
#include <string>

#include "lib/query/answer.hpp"

namespace bnn {

struct Outcome {
  std::string source;
  Evidence evidence = Evidence::Engine;  // for the refutation or the count
  std::optional<Assignment> model;
  bool refuted = false;  // there is no model or, beside a witness, no cheaper one
  // Of the formula's models. Its region's size is filled in here.
  std::optional<Tally> count;
};

// Decodes and replays a model, which is an error if no reading makes it a witness. `known` is what
// other formulas of the same query have shown.
Answer conclude(const Query& query, const Legend& legend, const Outcome& outcome,
                Answer known = {});

}  // namespace bnn
