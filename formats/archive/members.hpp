// An archive's members as files in a temporary folder, and the queries that they state.
#pragma once

#include <filesystem>
#include <mutex>
#include <string>

#include "formats/archive/manifest.hpp"
#include "formats/spec/load_models.hpp"
#include "formats/stream/temporary.hpp"

namespace bnn {

// Safe to use from several threads.
class Members {
 public:
  const std::filesystem::path& folder() const { return folder_.path(); }
  // Not while another thread adds one.
  const MemberNames& names() const { return names_; }
  bool has(const std::string& name) const;
  // Fails if it is missing.
  std::filesystem::path path_of(const std::string& name) const;
  // It reports its progress.
  Scanner scanner_of(const std::string& name) const;

  void extract(const ByteSource& tar, std::int64_t most_bytes);
  // Gives the path to write it to.
  std::filesystem::path add(const std::string& name);
  // Every member whose name starts so.
  void remove(const std::string& start);

  // Fails if the entry's spec reads anything but members. The model is read once.
  LoadedQuery load(const Manifest& manifest, const Entry& entry);

 private:
  TemporaryFolder folder_;
  MemberNames names_;
  ModelFile model_{{folder_.path() / member::kModel}};
  mutable std::recursive_mutex mutex_;
};

}  // namespace bnn
