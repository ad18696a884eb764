// What follows from the limit on flipped weights: neurons that cannot cross a step, and the
// circuit's own form of that limit.
//
// With one flip the limit would set all others, and so would cost each step as much as the whole
// network. The proof therefore erases it, and keeps it in a form that does not propagate.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "lib/proof/derive/images.hpp"

namespace bnn::proof {

class FlipBounds {
 public:
  // The flips have their images.
  FlipBounds(Prover& prover, Images& images, const Query& query);

  // Whether the gate is a flip's product with a unit that always holds. It then has the flip's
  // image.
  bool link_product(const pb::Outline::Gate& gate);

  // Proves that `condition` fails, where the inequality that it implies is out of reach.
  bool refute(Id id, Lit condition);
  // The limit, on the images. It propagates from here on.
  Id restore();
  // For a limit of one: a clause for each constraint that no flip follows an earlier one.
  void prove_chain(const DefinedCircuit& circuit);

 private:
  struct Flip {
    Lit image;
    std::size_t row = 0;
  };
  struct Row {
    std::vector<Lit> flips;
    Combination limit;  // on those alone
  };
  // Not both hold: that an earlier weight flips, and that this one does.
  struct Link {
    Lit earlier, flip;
  };

  Combination muted(Id limit);
  void narrow(Id limit, std::span<Row> rows);
  void prove_links(const DefinedCircuit& circuit, Id limit, std::span<const Link> links);

  Prover& prover_;
  Images& images_;
  int most_flips_;
  Lit mute_;  // a variable that nothing sets
  Combination whole_;
  std::optional<Id> restored_;
  std::vector<Row> rows_;
  std::map<Var, Flip> flip_of_;  // a plain flip, or its product with a unit
};

}  // namespace bnn::proof
