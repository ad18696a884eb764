// The paper's salient pixels: those with the most influence, near the image, on a change of class.
#include "lib/compile/saliency.hpp"

#include <algorithm>
#include <cmath>
#include "lib/circuit/influence.hpp"
#include "lib/compile/compile.hpp"
#include "lib/query/region.hpp"
#include "lib/query/validate.hpp"
#include "lib/query/witness.hpp"

namespace bnn {
namespace {

// Over the inputs' whole ranges, so that the ranking does not depend on the radius.
void add_saliency(const Query& query, int image, std::vector<double>& saliency) {
  Query plain{.model = query.model, .images = {query.images[image]}, .mask = query.mask};
  plain.labels = {query.labels.empty() ? predict(*query.model, plain.images[0]).top
                                       : query.labels[image]};
  if (query.target != plain.labels[0]) plain.target = query.target;
  const Circuit circuit = compile(plain);
  constexpr float kChange = 0.02F;  // gives each step a window to pass the gradient through
  const std::vector<float> slopes = influences(circuit, {circuit.goal}, kChange).front();
  for (const Choice& choice : circuit.legend.choices) {
    for (const Var var : choice.variables) saliency[choice.input] += std::fabs(slopes[var.number]);
  }
}

}  // namespace

std::vector<bool> salient_mask(const Query& query, double fraction) {
  const Network& network = query.model->network;
  std::vector<double> saliency(network.input_count);
  for (int image = 0; image < query.images.size(); ++image) add_saliency(query, image, saliency);
  std::vector<int> ranking;
  for (int input = 0; input < network.input_count; ++input) {
    if (may_change(query, input)) ranking.push_back(input);
  }
  std::stable_sort(ranking.begin(), ranking.end(),
                   [&](int a, int b) { return saliency[a] > saliency[b]; });
  const int kept = share_of(fraction, static_cast<int>(ranking.size()));
  std::vector<bool> mask(network.input_count);
  for (int rank = 0; rank < kept; ++rank) mask[ranking[rank]] = true;
  return mask;
}

}  // namespace bnn
