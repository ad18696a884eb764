#include "formats/archive/check_evidence.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "formats/archive/windows_file.hpp"
#include "formats/image/array.hpp"
#include "formats/map/query_json.hpp"
#include "formats/proof/check_proof.hpp"
#include "formats/proof/veripb_reader.hpp"
#include "formats/proof/veripb_writer.hpp"
#include "formats/report/wording.hpp"
#include "lib/query/cover.hpp"

namespace bnn {
namespace {

// The inverse of plain_value.
InputValue stored_value(const InputDomain& domain, int input, double number) {
  if (!(std::abs(number) <= std::numeric_limits<float>::max())) fail("it holds {}", number);
  if (domain.kind == InputDomain::Kind::Steps) {
    if (const std::optional<InputValue> value = domain.steps[input].value_of(number)) return *value;
    fail("input {} cannot be {}", input, number);
  }
  InputValue value = float_ordinal(static_cast<float>(number));
  if (domain.kind == InputDomain::Kind::Integers) {
    value = std::llround(std::clamp<double>(number, kStoredValues.low, kStoredValues.high));
  } else if (domain.kind == InputDomain::Kind::Grid) {
    const std::vector<float>& levels = domain.grid[input];
    value = std::lower_bound(levels.begin(), levels.end() - 1, number) - levels.begin();
  }
  if (plain_value(domain, input, value) != number) fail("input {} cannot be {}", input, number);
  return value;
}

class SameBytes : public ByteSink {
 public:
  explicit SameBytes(Scanner stored) : stored_(std::move(stored)) {}

  void write(std::string_view bytes) override {
    while (is_same_ && !bytes.empty()) {
      const std::string_view next = stored_.ahead(1).substr(0, bytes.size());
      is_same_ = !next.empty() && bytes.starts_with(next);
      stored_.advance(next.size());
      bytes.remove_prefix(next.size());
    }
  }
  bool finish() { return is_same_ && stored_.peek() == Scanner::kEnd; }

 private:
  Scanner stored_;
  bool is_same_ = true;
};

}  // namespace

VariableMap EvidenceChecker::read_stored_map() const try {
  VariableMap map = read_map(
      members_.path_of(entry_.folder + member::kMap),
      {spec_.model.file.path, spec_.other ? spec_.other->file.path : std::filesystem::path()});
  if (query_identity(map.loaded) != query_identity(spec_))
    fail("the stored spec and inputs are not those that the map and the CNF were compiled from");
  return map;
} catch (const ChangedModel&) {
  fail("the stored model is not the one that the map and the CNF were compiled from");
}

LogitWindows EvidenceChecker::windows() const {
  if (!has(member::kWindows)) return {};
  return read_windows(members_.path_of(entry_.folder + member::kWindows));
}

bool EvidenceChecker::has_same_network() const {
  SameBytes stored(scanner_of(member::kNetwork));
  write_network_opb(query_to_refute(spec_.query), windows(), stored);
  return stored.finish();
}

std::string EvidenceChecker::check_steps() const {
  Scanner steps = scanner_of(member::kSteps);
  pb::Checker checker;
  VeriPbReader reader(checker,
                      pb::translate(query_to_refute(spec_.query), windows(), checker).variables);
  if (!has(member::kFormula))
    return fmt::format("it refutes the plain translation ({})", reader.read_proof(steps));
  Scanner formula = scanner_of(member::kFormula);
  return fmt::format("{} derives the CNF from the plain translation ({})", member::kSteps,
                     reader.read_proof(steps, &formula));
}

std::string EvidenceChecker::check_lrat() const {
  Scanner formula = scanner_of(member::kFormula), proof = scanner_of(member::kProof);
  return fmt::format("it refutes the stored CNF ({})", check_proof(formula, proof));
}

Replay EvidenceChecker::replay_witness() const {
  const Query& query = spec_.query;
  Array array = read_npy(DataFile(members_.path_of(entry_.folder + member::kWitness)));
  const int input_count = query.model->graph.input_count;
  const std::int64_t count = element_count(array.shape, member::kWitness);
  if (count != input_count && count != 2 * input_count) fail("it has {} values", count);
  Witness witness{std::vector<Point>(count / input_count)};
  for (std::size_t side = 0; side < witness.points.size(); ++side) {
    Point& point = witness.points[side];
    for (const double number : array.elements(side * input_count, input_count))
      point.push_back(stored_value(query.model->domain, point.size(), number));
  }
  if (has(member::kFlips)) {
    Array flips = read_npy(DataFile(members_.path_of(entry_.folder + member::kFlips)));
    const std::int64_t flip_count = element_count(flips.shape, member::kFlips);
    if (flip_count > query.limits.weight_flips) fail("it flips {} weights", flip_count);
    for (const double weight : flips.elements(0, flip_count)) {
      if (!(weight >= 0 && weight < 0x1p31)) fail("it flips the weight {}", weight);
      witness.flips.push_back(static_cast<std::int32_t>(weight));
    }
    std::ranges::sort(witness.flips);
  }
  Replay result = replay(witnessed_query(query, entry_), witness);
  if (!result.holds() && result.doubt.empty()) fail("it does not replay: {}", result.fault);
  if (entry_.cost && result.cost != entry_.cost) fail("it does not cost {}", *entry_.cost);
  return result;
}

}  // namespace bnn
