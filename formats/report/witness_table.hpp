// A witness in words and numbers: its outputs, its flipped weights, and a table of its features.
#pragma once

#include <string>
#include <vector>

#include "formats/stream/text.hpp"
#include "lib/query/answer.hpp"

namespace bnn {

// Such as "0.25 -> 0.75", or "[1, -3]".
std::string outputs_text(const Replay& replay);

// Such as "output 3, input 17 of 'fc1'".
std::vector<std::string> flip_texts(const Query& query, const Witness& witness);

// Each feature before and after, and then the outputs. Without a point to start from, it has just
// the witness's column.
TextTable feature_table(const Query& query, const Witness& witness, const Replay& replay);

}  // namespace bnn
