// Orders in which to visit a space, cut into chunks that threads can take one by one.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "lib/region/space.hpp"
#include "lib/search/decider.hpp"
#include "lib/search/enumerate/batch.hpp"

namespace bnn::search {

inline constexpr int kChunkBatches = 16;

// Gets a batch whose points all flip `moved` as well. Returns true to end the chunk.
using BatchVisitor = std::function<bool(std::span<const Var> moved, const Batch& batch)>;

struct Chunk {
  std::function<void(const BatchVisitor&)> visit;
  double share = 0;          // of the space
  std::int64_t batches = 1;  // or a like amount of work
  Effort setup = 0;          // for building them
};

class Walk {
 public:
  virtual ~Walk() = default;
  // Nothing at the end. A chunk is valid as long as the walk.
  virtual std::optional<Chunk> next() = 0;
};

// Every point of a space that is a box.
std::unique_ptr<Walk> box_walk(const Space& space);

// Every point of any space, starting with those that move only the cheapest axes.
std::unique_ptr<Walk> ball_walk(const Space& space);

// Endless independent samples, one full batch a chunk, uniform over a set that includes the space.
// Lanes outside the space are not valid. `log10_size` receives the size of that set.
std::unique_ptr<Walk> sample_walk(const Space& space, std::uint64_t seed, double& log10_size);

}  // namespace bnn::search
