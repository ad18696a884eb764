// Sums of floats in one order on each of Highway's targets. Include it after highway.h.
#if defined(BNN_SEARCH_FLOATS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BNN_SEARCH_FLOATS_INL
#undef BNN_SEARCH_FLOATS_INL
#else
#define BNN_SEARCH_FLOATS_INL
#endif

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace bnn::search::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr int kFloats = 16;
using FloatTag = hn::CappedTag<float, kFloats>;
inline constexpr int kFloatStep = hn::MaxLanes(FloatTag());

HWY_INLINE auto load_floats(const float* from) { return hn::Load(FloatTag(), from); }

// Sixteen partial sums. Narrower targets fill them in several passes.
struct alignas(64) Partials {
  float of[kFloats];

  HWY_INLINE float total() const {
    float quarter[4];
    for (int i = 0; i < 4; ++i) quarter[i] = (of[i] + of[i + 4]) + (of[i + 8] + of[i + 12]);
    return (quarter[0] + quarter[2]) + (quarter[1] + quarter[3]);
  }
};

}  // namespace bnn::search::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
