// Checks an archive link by link, with nothing but the archive.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>

#include "formats/archive/manifest.hpp"
#include "formats/query/loaded_query.hpp"
#include "lib/proof/monitor.hpp"

namespace bnn {

inline constexpr std::int64_t kDefaultArchiveMegabytes = 8000;

// Hears of each link that holds, and last of the claim.
using LinkReport = std::function<void(std::string_view link, const std::string& finding)>;

// Takes the unpacked tar stream, and fails with the name of the first link that does not hold.
// False if all hold but the formula, which is from another encoder and could only be sampled.
bool check_archive(const ByteSource& tar, std::int64_t most_megabytes, const LinkReport& report,
                   const proof::Monitor& monitor = {});

// The query that the spec and the models in an unpacked archive give.
LoadedQuery load_stored_query(const std::filesystem::path& folder);
// Replays the witness in an unpacked archive, and holds it to the manifest's cost.
void check_stored_witness(const std::filesystem::path& folder, const Query& spec,
                          const Manifest& manifest);

}  // namespace bnn
