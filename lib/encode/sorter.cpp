// Batcher's odd-even merge sort, for lists of any length. The network is laid out first, and only
// the halves of comparators that the wanted outputs read become gates.
#include <algorithm>
#include <optional>

#include "lib/encode/counters.hpp"

namespace bnn {
namespace {

class SortingNetwork {
 public:
  // Wires, true ones first.
  using Sorted = std::vector<int>;

  Sorted leaf(Lit lit, std::int64_t copies) {
    wires_.push_back({0, 0, false, lit});
    return Sorted(copies, static_cast<int>(wires_.size()) - 1);
  }

  Sorted merge(const Sorted& a, const Sorted& b) {
    if (a.empty() || b.empty()) return a.empty() ? b : a;
    if (a.size() + b.size() == 2) return {wire(a[0], b[0], true), wire(a[0], b[0], false)};
    const Sorted even = merge(every_other(a, 0), every_other(b, 0));
    const Sorted odd = merge(every_other(a, 1), every_other(b, 1));
    Sorted merged{even[0]};
    for (std::size_t i = 0; merged.size() < a.size() + b.size(); ++i) {
      if (i < odd.size() && i + 1 < even.size()) {
        merged.push_back(wire(odd[i], even[i + 1], true));
        merged.push_back(wire(odd[i], even[i + 1], false));
      } else {
        merged.push_back(i < odd.size() ? odd[i] : even[i + 1]);
      }
    }
    return merged;
  }

  Lit literal(Gates& gates, int index) {
    Wire& wanted = wires_[index];
    if (!wanted.lit) {
      const Lit a = literal(gates, wanted.a);
      const Lit b = literal(gates, wanted.b);
      wanted.lit = wanted.larger ? gates.or_gate(a, b) : gates.and_gate(a, b);
    }
    return *wanted.lit;
  }

 private:
  struct Wire {
    int a, b;
    bool larger;
    std::optional<Lit> lit;
  };

  int wire(int a, int b, bool larger) {
    wires_.push_back({a, b, larger, std::nullopt});
    return static_cast<int>(wires_.size()) - 1;
  }

  static Sorted every_other(const Sorted& list, std::size_t first) {
    Sorted part;
    for (std::size_t i = first; i < list.size(); i += 2) part.push_back(list[i]);
    return part;
  }

  std::vector<Wire> wires_;
};

}  // namespace

std::vector<Lit> count_with_sorter(Gates& gates, const LinearSum& sum, Bounds bounds) {
  const std::int64_t highest = *std::max_element(bounds.begin(), bounds.end());
  SortingNetwork network;
  std::vector<SortingNetwork::Sorted> lists;
  for (const Term& term : sum.terms) {
    lists.push_back(network.leaf(term.lit, std::min(term.weight, highest)));
  }
  // Neighbours merge level by level, into a balanced tree that neurons share near its leaves.
  while (lists.size() > 1) {
    for (std::size_t i = 0; i < lists.size(); i += 2) {
      auto merged = i + 1 < lists.size() ? network.merge(lists[i], lists[i + 1]) : lists[i];
      merged.resize(std::min<std::size_t>(merged.size(), highest));
      lists[i / 2] = std::move(merged);
    }
    lists.resize((lists.size() + 1) / 2);
  }
  std::vector<Lit> reached;
  for (const std::int64_t bound : bounds)
    reached.push_back(network.literal(gates, lists.front()[bound - 1]));
  return reached;
}

}  // namespace bnn
