// Folders as tar files, compressed by their ending.
#pragma once

#include <cstdint>
#include <filesystem>
#include <set>
#include <string>

#include "formats/stream/output.hpp"
#include "formats/stream/scanner.hpp"

namespace bnn {

// Paths within a folder, with forward slashes.
using MemberNames = std::set<std::string>;

// Whether the path stays inside the folder, and can stand in a line of SHA256SUMS as it is.
bool is_plain_member_name(std::string_view name);

// A file's bytes as they are: members are never unpacked a second time.
ByteSource stored_bytes(const std::filesystem::path& path);
void copy_bytes(const ByteSource& source, ByteSink& sink);
// Into a file, whatever its ending, and with the folders that it needs.
void save_bytes(const ByteSource& source, const std::filesystem::path& path);

// Holds no owners or times, so the same files give the same bytes.
void write_tar(const std::filesystem::path& folder, const MemberNames& names, ByteSink& sink);

// Refuses links, devices, paths that leave the folder, repeated names, and more than `most_bytes`
// in all; each before writing any of it.
MemberNames extract_tar(ByteSource source, const std::filesystem::path& folder,
                        std::int64_t most_bytes);

}  // namespace bnn
