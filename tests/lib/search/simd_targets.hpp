#pragma once

#include <gtest/gtest.h>
#include <hwy/targets.h>

namespace bnn::test {

// Runs the check with each SIMD target that this machine has, on one thread and on several.
template <typename Check>
void on_each_target(Check check) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (const int threads : {1, 3}) {
      SCOPED_TRACE(testing::Message() << hwy::TargetName(target) << ", threads " << threads);
      check(threads);
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace bnn::test
