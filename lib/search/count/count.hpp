#pragma once

#include "lib/search/solve.hpp"

namespace bnn::search {

// Exact under Engine::Enumerate and Engine::Cut, an estimate under Engine::Search, and under
// Engine::Auto exact where one of the first two reaches.
Answer count_witnesses(const Query& query, const SolveOptions& options);

}  // namespace bnn::search
