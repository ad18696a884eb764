// Checks an archive link by link, with nothing but the archive.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "formats/archive/manifest.hpp"

namespace bnn {

inline constexpr std::int64_t kDefaultArchiveMegabytes = 8000;

// Hears of each link that holds, and last of the claim.
using LinkReport = std::function<void(std::string_view link, const std::string& finding)>;

struct ArchiveLimits {
  std::int64_t most_megabytes = kDefaultArchiveMegabytes;
  int threads = 1;
  // For deciding a stored query afresh, where another revision's formula cannot be derived again.
  std::optional<double> seconds;
};

struct CheckedArchive {
  Manifest manifest;
  bool is_established = false;
  Evidence evidence = Evidence::None;  // the weakest that the claim rests on
  bool trusts_compiler = false;        // some CNF was only compiled again, and not derived
};

// Takes the unpacked tar stream, and fails with the name of the first link that does not hold.
CheckedArchive check_archive(const ByteSource& tar, const LinkReport& report,
                             const ArchiveLimits& limits = {});

}  // namespace bnn
