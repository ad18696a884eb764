#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

namespace bnn::proof {

// An array for keys that come from a file: only the pages in use take memory.
template <typename Value>
class SparseTable {
 public:
  // Value{} for a key that is not in the table.
  const Value& operator[](std::uint32_t key) const {
    const std::uint32_t page = key / kPageSize;
    return page < pages_.size() && pages_[page] ? pages_[page]->values[key % kPageSize] : absent_;
  }

  // The key must not be in the table.
  void insert(std::uint32_t key, const Value& value) {
    if (key / kPageSize >= pages_.size()) pages_.resize(key / kPageSize + 1);
    std::unique_ptr<Page>& page = pages_[key / kPageSize];
    if (!page) page = std::make_unique<Page>();
    page->values[key % kPageSize] = value;
    ++page->used;
  }

  // The key must be in the table.
  void erase(std::uint32_t key) {
    std::unique_ptr<Page>& page = pages_[key / kPageSize];
    page->values[key % kPageSize] = Value{};
    if (--page->used == 0) page.reset();
  }

 private:
  static constexpr std::uint32_t kPageSize = 512;
  struct Page {
    std::array<Value, kPageSize> values{};
    std::uint32_t used = 0;
  };

  std::vector<std::unique_ptr<Page>> pages_;
  Value absent_{};
};

}  // namespace bnn::proof
