#include "lib/query/nearby.hpp"

#include "lib/base/control.hpp"

namespace bnn {

std::optional<Witness> witness_near(const Query& query, const Legend& legend,
                                    const Assignment& model) {
  constexpr int kMostReplays = 32;
  int replays = 0;
  for (const Choice& choice : legend.choices) {
    const std::int64_t home = choice.state_of(choice.origin);
    if (choice.state_in(model) == home) continue;
    if (++replays > kMostReplays || stopped()) break;
    Assignment nearer = model;
    for (int i = 0; i < std::ssize(choice.variables); ++i)
      nearer.set(Lit(choice.variables[i]) ^ !choice.holds(home, i));
    Witness witness = decode(query, legend, nearer);
    if (replay(query, witness).holds()) return witness;
  }
  return std::nullopt;
}

}  // namespace bnn
