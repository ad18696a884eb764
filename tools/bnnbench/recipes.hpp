// Queries on generated networks, whose answers are known by construction at every size.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "lib/base/random.hpp"
#include "lib/query/answer.hpp"
#include "lib/query/description.hpp"
#include "lib/synthetic/blueprint.hpp"
#include "tools/bnnbench/dials.hpp"

namespace bnn {

struct Dials {
  std::int64_t width = 0, depth = 0, fan_in = 0, epsilon = 0, margin = 0;
};

// Networks on inputs of 0 and 1, the question about them, and what shows its answer.
struct Construction {
  synthetic::Blueprint network;
  Description question;
  std::optional<synthetic::Blueprint> other;
  std::optional<Point> image, witness;
  std::optional<std::string> count;
};

struct Recipe {
  std::string_view name;
  Verdict answer;
  Setting defaults;  // of the dials that it has
  Construction (*construct)(const Dials&, Random&);
  std::string_view construction, dedicated_method;  // for a family's description
};

std::span<const Recipe> recipes();
// Fails with the list of names.
const Recipe& recipe_named(std::string_view name);

}  // namespace bnn
