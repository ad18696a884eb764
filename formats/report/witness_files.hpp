// A witness as a file, and as a picture.
#pragma once

#include <filesystem>
#include <string>

#include "lib/query/answer.hpp"

namespace bnn {

// An empty path is not written.
struct WitnessPaths {
  std::filesystem::path witness, figure;
};

// Refuses at once what write_witness_files would refuse whatever the witness: call it before a
// long search.
void check_witness_paths(const Query& query, const WitnessPaths& paths);

// Writes both files or neither; without a witness, neither. The witness is PNG, .npy or CSV by its
// ending, and one that PNG cannot hold exactly is refused.
void write_witness_files(const Query& query, const Answer& answer, const WitnessPaths& paths);

// The bytes of a .npy file: the values before scaling, with a pair stacked along the first axis.
std::string witness_npy(const Query& query, const Witness& witness);

// A PNG of original, witness and difference, enlarged and captioned. The answer has a witness.
std::string figure_png(const Query& query, const Answer& answer);

}  // namespace bnn
