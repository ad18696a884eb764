// The inner axes run through all their states within a chunk, in batches that are built once. The
// outer axes count up like the digits of a number.
#include "lib/search/enumerate/walk.hpp"

namespace bnn::search {
namespace {

class BoxWalk : public Walk {
 public:
  explicit BoxWalk(const Space& space) : space_(space) {
    constexpr std::int64_t kInnerPoints = std::int64_t{kChunkBatches} * kLanes;
    std::int64_t points = 1;
    for (int axis = 0; axis < space.axis_count(); ++axis) {
      const std::int64_t states = space.state_count(axis);
      const bool fits = inner_.empty() || points * states <= 8 * kInnerPoints;
      const bool inside = points < kInnerPoints && fits;
      (inside ? inner_ : outer_).push_back(axis);
      if (inside) points *= states;
      if (!inside) share_ /= static_cast<double>(states);
    }
    digits_.resize(outer_.size());
    build_batches();
  }

  std::optional<Chunk> next() override {
    if (done_) return std::nullopt;
    std::vector<Var> moved;
    bool carry = true;
    for (std::size_t i = 0; i < outer_.size(); ++i) {
      add_move(outer_[i], digits_[i], moved);
      if (carry) digits_[i] = (digits_[i] + 1) % space_.state_count(outer_[i]);
      carry = carry && digits_[i] == 0;
    }
    done_ = carry;
    const auto visit = [this, moved](const BatchVisitor& visitor) {
      for (const Batch& batch : batches_) {
        if (visitor(moved, batch)) return;
      }
    };
    return Chunk{visit, share_, std::ssize(batches_)};
  }

 private:
  void add_move(int axis, std::int64_t digit, std::vector<Var>& out) const {
    const std::int64_t home = space_.home[axis];
    space_.add_differences(axis, home, (home + digit) % space_.state_count(axis), out);
  }

  void build_batches() {
    std::vector<Moves> lists(inner_.size());
    Product product;
    for (int i = std::ssize(inner_) - 1; i >= 0; --i) {
      for (std::int64_t digit = 0; digit < space_.state_count(inner_[i]); ++digit) {
        std::vector<Var> move;
        add_move(inner_[i], digit, move);
        lists[i].add(move);
      }
      product.push_back(&lists[i]);
    }
    const std::int64_t size = size_of(product);
    for (std::int64_t from = 0; from < size;) {
      from += batches_.emplace_back().append(product, from, size - from);
    }
  }

  const Space& space_;
  std::vector<int> inner_, outer_;
  std::vector<Batch> batches_;
  std::vector<std::int64_t> digits_;  // for each outer axis, its distance from home
  double share_ = 1;                  // of each chunk
  bool done_ = false;
};

}  // namespace

std::unique_ptr<Walk> box_walk(const Space& space) { return std::make_unique<BoxWalk>(space); }

}  // namespace bnn::search
