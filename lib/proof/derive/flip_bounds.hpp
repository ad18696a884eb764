// Neurons that cannot cross a step because too few weights may flip.
#pragma once

#include <cstdint>
#include <map>

#include "lib/proof/derive/images.hpp"

namespace bnn::proof {

class FlipBounds {
 public:
  // The flips have their images.
  FlipBounds(Prover& prover, const Images& images, int most_flips);

  // Proves that `condition` fails, where the inequality that it implies is out of reach.
  bool refute(Id id, Lit condition);

 private:
  Prover& prover_;
  const Images& images_;
  int most_flips_;
  Id limit_;                    // on the images
  std::map<Var, Lit> flip_of_;  // a plain flip, or its product with a unit: that flip's image
};

}  // namespace bnn::proof
