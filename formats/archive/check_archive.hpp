// Checks an archive link by link, with nothing but the archive.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>

#include "formats/archive/manifest.hpp"
#include "formats/spec/loaded_query.hpp"
#include "lib/base/control.hpp"
#include "lib/search/solve.hpp"

namespace bnn {

inline constexpr std::int64_t kDefaultArchiveMegabytes = 8000;

// Hears of each link that holds, and last of the claim.
using LinkReport = std::function<void(std::string_view link, const std::string& finding)>;

struct AfreshLimits {
  int threads = 1;
  std::optional<double> seconds;
};

// Takes the unpacked tar stream, and fails with the name of the first link that does not hold.
// Where an earlier encoder's formula cannot be derived again, the engines get `afresh` to decide
// the stored query. False if they cannot, so that the claim is not established.
bool check_archive(const ByteSource& tar, std::int64_t most_megabytes, const LinkReport& report,
                   const AfreshLimits& afresh = {});

// The query that the spec and the models in an unpacked archive give.
LoadedQuery load_stored_query(const std::filesystem::path& folder);
// Fails unless the witness in an unpacked archive has the manifest's cost, and is one in some
// reading.
Replay replay_stored_witness(const std::filesystem::path& folder, const Query& spec,
                             const Manifest& manifest);

}  // namespace bnn
