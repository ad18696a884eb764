// Answers for people and for scripts.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include <vector>

#include "formats/map/json.hpp"
#include "formats/report/scope.hpp"
#include "lib/query/names.hpp"

namespace bnn {

// The answer's reasons in words.
std::string note_text(const Answer& answer);
std::string reason_text(const Reason& reason);

// The exact count or the estimate; empty where there are only bounds.
std::string count_text(const Tally& tally);

// One sentence that says what the verdict means for this query, its mask included.
std::string claim_text(const Query& query, const Answer& answer);

// The same, and what a class is where the network has one output.
std::string meaning_text(const Query& query, const Answer& answer);

// Several lines: the verdict and its meaning, the classes, the norms and the changed inputs.
std::string report_text(const LoadedQuery& loaded, const Answer& answer);

// One object on one line, with the line's end. `number` is a listed witness's.
std::string report_json(const LoadedQuery& loaded, const Answer& answer,
                        std::optional<std::int64_t> number = {});

// The same members. Those that are absent are null.
Json answer_json(const LoadedQuery& loaded, const Scope& scope, const Answer& answer,
                 Json first = {});

}  // namespace bnn
