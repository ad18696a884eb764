// A circuit laid out for following a change forwards. All threads share one.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "lib/circuit/circuit.hpp"
#include "lib/circuit/matrix.hpp"

namespace bnn::search {

struct Wiring {
  // When the variable turns true, the block's sums gain `scale` times the column.
  struct Reader {
    std::int32_t block, column;
    std::int64_t scale;
  };
  struct Place {
    std::int32_t block = -1;  // -1 for a free variable
    std::int32_t gate = 0;
  };
  // A block has one sum for each row of its weights. They are narrow, 16 bits, where no choice of
  // inputs can exceed that; then tier t holds the limit of each row's t-th gate.
  struct Layout {
    const Matrix* columns = nullptr;  // null for a block without weights, which has one sum
    bool narrow = false;
    int width = 1;
    int tiers = 0;
    std::size_t sums = 0;    // where its sums start, among the narrow or the wide ones
    std::size_t limits = 0;  // where its tiers start; divided by kGroup, where its bits do
  };

  explicit Wiring(const Circuit& of);
  Wiring(const Wiring&) = delete;
  Wiring& operator=(const Wiring&) = delete;

  std::span<const Reader> readers_of(Var var) const {
    return {readers.get() + first_reader[var.number], readers.get() + first_reader[var.number + 1]};
  }

  const Circuit& circuit;
  Matrices matrices;
  std::vector<Layout> layouts;  // for each block
  std::vector<Place> places;    // by variable number
  std::vector<std::size_t> first_reader;
  std::unique_ptr<Reader[]> readers;
  std::vector<std::int16_t> limits;  // a gate holds when its sum exceeds its limit
  std::vector<Var> outputs;          // for each limit
  std::size_t narrow_sums = 0, wide_sums = 0;

 private:
  void lay_out(const Block& block);
  void add_tiers(const Block& block, Layout& layout);
  void link_readers();
};

}  // namespace bnn::search
