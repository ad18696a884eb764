#include <gmock/gmock.h>

#include <random>

#include "formats/map/legend_json.hpp"
#include "formats/map/query_json.hpp"
#include "formats/map/variable_map.hpp"
#include "formats/report/interpret.hpp"
#include "formats/report/report.hpp"
#include "formats/stream/input.hpp"

#include "lib/compile/compile.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/random_query.hpp"

namespace bnn::test {
namespace {

using testing::HasSubstr;

const std::filesystem::path kFixtureMap = source_folder() / "tests/fixtures/map-v1.json";

std::string cnf_hash(const Query& query) {
  StringSink cnf;
  return write_formula(compile(query), {}, cnf).sha256;
}

TEST(Map, HoldsTheWholeQueryAndLegend) {
  for (int seed = 0; seed < 20; ++seed) {
    for (const Property property :
         {Property::Robustness, Property::GlobalRobustness, Property::Universal,
          Property::Equivalence, Property::Inversion}) {
      const Query query = random_query(seed, property, seed % 2 == 0);
      Query read{.model = query.model, .other = query.other};
      read_query(JsonField::parse(json_text(query_json(query)), "q"), read);
      EXPECT_EQ(query_json(read), query_json(query));
      EXPECT_EQ(cnf_hash(read), cnf_hash(query));
      const Circuit circuit = compile(query, {.simplify = seed % 3 != 0});
      const Json legend = legend_json(circuit.legend);
      EXPECT_EQ(legend_json(read_legend(JsonField::parse(json_text(legend), "l"), query,
                                        circuit.variable_count, kMapVersion)),
                legend);
    }
  }
}

TEST(Map, KeepsEveryBitOfAFloat) {
  InputDomain domain = integer_domain(2, {0, 255});
  domain.mean = {0.1307F, 7.038531e-26F};
  EXPECT_EQ(read_domain(JsonField::parse(json_text(domain_json(domain)), "d"), 2).mean,
            domain.mean);
}

TEST(Map, NamesADamagedField) {
  const std::string text = read_file(kFixtureMap, 1 << 20);
  const std::vector<std::array<std::string, 3>> cases = {
      {"\"version\": 1", "\"version\": 3", "use a newer one"},
      {"bnn2cnf-map", "other", "no variable map"},
      {"\"labels\": [2]", "\"labels\": [3]", "at /query/labels/0, expected an integer from 0 to 2"},
      {"\"labels\": [2]", "\"labels\": []", "number of labels"},
      {"\"budget\": 7", "\"budget\": 7.5", "/query/budget"},
      {"\"ties\": \"first\",", "", "a member \"ties\""},
      {"\"robustness\"", "\"equivalence\"", "number of models"},
      {"\"variables\":[1]", "\"variables\":[99999]", "/legend/inputs/0/variables/0"},
      {"\"side\":0", "\"side\":1", "/legend/inputs/0/side"},
      {"\"encoding\": \"", "\"encoding\": \"x", "/formula/encoding"},
      {"\"indices\": [", "\"indices\": " + std::string(9999, '[') + std::string(9998, ']') + ",",
       "nest"},
      {"\"legend\"", "", "not JSON"}};
  for (const auto& [from, to, message] : cases) {
    std::string damaged = text;
    damaged.replace(damaged.find(from), from.size(), to);
    EXPECT_THAT([&] { parse_map(damaged, kFixtureMap); },
                testing::ThrowsMessage<Error>(HasSubstr(message)));
  }
}

// Any exception but Error fails the test, and so does a crash.
TEST(Map, SurvivesChangedNumbers) {
  const std::string text = read_file(kFixtureMap, 1 << 20);
  Scanner scanner = Scanner::of_file(kFixtureMap.parent_path() / "map-v1.out");
  const SolverOutput output = read_solver_output(scanner);
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < 400; ++round) {
    std::string damaged = text;
    const std::size_t place = damaged.find_first_of("0123456789", random() % (text.size() - 40));
    damaged.replace(place, 1,
                    std::array{"-1", "0", "99", "4294967296", "9223372036854775807"}[round % 5]);
    try {
      const VariableMap map = parse_map(damaged, kFixtureMap);
      const Answer answer = interpret(map.loaded.query, map.legend, map.formula, output);
      EXPECT_THAT(report_text(map.loaded, answer), HasSubstr("verdict:  sat"));
    } catch (const Error&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 200);
}

}  // namespace
}  // namespace bnn::test
