// Answers for people and for scripts.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "formats/spec/loaded_query.hpp"
#include "lib/query/answer.hpp"
#include "tools/common/exit_code.hpp"

namespace bnn {

// "sat", "unsat", "optimum" or "unknown".
std::string_view name_of(Verdict verdict);
// "robustness", "global-robustness" and so on; "assertions" for VNN-LIB.
std::string_view name_of(Property property);
// "inf", "0", "1" or "2".
std::string_view name_of(Norm norm);

// "witness", "proof", "engine" or "claim"; empty for none.
std::string_view name_of(Evidence evidence);

ExitCode exit_code(Verdict verdict);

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

// A program's own members of the JSON object, such as "index" or "seconds".
using ReportFields =
    std::vector<std::pair<std::string, std::variant<std::int64_t, double, std::string>>>;

// One object on one line, with the line's end.
std::string report_json(const LoadedQuery& loaded, const Answer& answer,
                        const ReportFields& extra = {});

}  // namespace bnn
