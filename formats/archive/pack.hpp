// Making archives. Everything is checked before it is packed.
#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "formats/archive/stage_refutation.hpp"

namespace bnn {

// Gathers the answer to one query, or those for the images of a data set, around one model.
class ArchiveWriter {
 public:
  ArchiveWriter(const LoadedQuery& any, bool is_data_set);

  // Of the map it takes the query, how its CNF is written and, if given, the formula's hash. With
  // `refute` it proves that there is no witness, or none cheaper than the answer's. Gives a remark,
  // or nothing. Safe to call from several threads. In a data set, a query that fails stays in the
  // archive with no more than its witness.
  std::string add(const VariableMap& map, const Answer& answer,
                  const std::optional<RefutationOptions>& refute);
  // For an engine's answer, whose evidence becomes the proof where one was checked.
  std::string add(const LoadedQuery& loaded, Answer& answer, RefutationOptions options);

  bool is_empty() const;
  // Gives the claim.
  std::string finish(ByteSink& sink);

 private:
  struct Stored {
    Entry entry;
    LoadedQuery spec;
  };

  // In the order of the manifest: the radius, and the images.
  using Key = std::pair<std::optional<std::int64_t>, std::vector<std::int64_t>>;
  // A query that is asked twice is stored once.
  struct Slot {
    std::mutex mutex;
    std::optional<Stored> stored;
  };

  Slot& slot_of(const LoadedQuery& loaded);
  void add_model(const ModelSource& source, const std::filesystem::path& name);
  Stored stage_query(const LoadedQuery& loaded, const Answer& answer, const Entry& entry);

  bool is_data_set_;
  Members members_;
  Manifest manifest_;
  std::string compile_options_;
  std::mutex mutex_;
  std::map<Key, Slot> slots_;
};

// An empty path is not written.
struct CertificatePaths {
  std::filesystem::path proof, archive;
};

// Backs an engine's answer: LRAT where a formula was refuted, an archive for that or a witness.
// Gives a remark, or nothing.
std::string write_certificates(const LoadedQuery& loaded, Answer& answer,
                               const CertificatePaths& paths, RefutationOptions options);

}  // namespace bnn
