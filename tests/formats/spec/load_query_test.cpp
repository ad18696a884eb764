#include "formats/spec/load_query.hpp"

#include <gmock/gmock.h>

#include "formats/map/variable_map.hpp"
#include "formats/spec/spec.hpp"
#include "lib/query/validate.hpp"
#include "tools/common/query_options.hpp"

#include "formats/spec/standalone.hpp"
#include "formats/stream/text.hpp"
#include "lib/query/witness.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/plain_network.hpp"
#include "tests/support/refusal.hpp"

namespace bnn::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string box_property(const char* low, const char* high) {
  std::string text;
  for (int input = 0; input < 16; ++input) {
    text +=
        fmt::format("(declare-const X_{0} Real) (assert (<= {1} X_{0} {2}))\n", input, low, high);
  }
  return text +
         "(declare-const Y_0 Real) (declare-const Y_1 Real) (declare-const Y_2 Real)\n"
         "(assert (or (> Y_1 Y_0) (and (<= Y_2 0.1) (>= (- Y_0 Y_2) 2))))";
}

class LoadQuery : public testing::Test {
 protected:
  LoadQuery() {
    std::filesystem::current_path(scratch / "");
    scratch.write("net.onnx", plain_onnx());
    scratch.write("unit.onnx", plain_onnx({.threshold = 0.5}));
    scratch.write("centred.onnx", plain_onnx({.threshold = -0.5}));
    scratch.write("raw.onnx", plain_onnx({.raw_inputs = true}));
    scratch.write("argmax.onnx", plain_onnx({.arg_max = true}));
    scratch.write("four.onnx", plain_onnx({.classes = 4}));
    scratch.write("rgb.onnx", plain_onnx({.input_shape = {1, 3, 2, 2}}));
    scratch.write("one.csv", plain_images(1));
    scratch.write("set.csv", plain_images(5));
    scratch.write("labels.txt", "0\n1\n2\n1\n0\n");
    scratch.write("box.vnnlib", box_property("127.1", "128"));
    scratch.write("whole.vnnlib", box_property("127", "129"));
    scratch.write(
        "pair.vnnlib",
        "(declare-network f (declare-input A Real [16]) (declare-output B Real [3]))"
        "(declare-network g (equal-to f) (declare-input C Real [16]) (declare-output D Real [3]))"
        "(assert (= A[0] C[0])) (assert (<= -0.1 (- A[1] C[1]) 0.1)) (assert (> B[0] D[0]))");
  }
  ~LoadQuery() override { std::filesystem::current_path(home); }

  // Words like "net.onnx epsilon=1".
  static Arguments arguments_of(const std::string& words) {
    Arguments arguments;
    for (const std::string_view word : split(words, ' ')) {
      const auto parts = split(word, '=');
      if (parts.size() == 1) arguments.positional.emplace_back(word);
      if (parts.size() == 2) arguments.options[std::string(parts[0])].emplace_back(parts[1]);
    }
    return arguments;
  }
  static LoadedQuery load(const std::string& words) {
    return load_queries(arguments_of(words)).only();
  }
  static Query query_of(const std::string& words) { return load(words).query; }
  static std::string fault_of(const std::string& words) {
    return refusal([&] { query_of(words); });
  }

  const std::filesystem::path home = std::filesystem::current_path();
  const Scratch scratch;
  const std::string local = "net.onnx image=one.csv ";
};

TEST_F(LoadQuery, FillsInTheDefaults) {
  const LoadedQuery loaded = load("net.onnx image=set.csv index=3 epsilon=2");
  const Query& query = loaded.query;
  EXPECT_EQ(query.norm, Norm::Infinity);
  EXPECT_EQ(query.budget, 2);
  EXPECT_THAT(query.labels, ElementsAre(predict(*query.model, query.images.at(0)).top));
  EXPECT_THAT(loaded.indices, ElementsAre(3));
  EXPECT_THAT(loaded.inputs, ElementsAre("net.onnx", "set.csv"));
}

TEST_F(LoadQuery, ArithmeticHasNoFloatSlips) {
  for (const auto& [epsilon, budget] :
       {std::pair{"0", 0}, {"1.5", 2}, {"1.732", 2}, {"1.7320508075688772", 3}, {"3", 9}}) {
    EXPECT_EQ(query_of(local + "norm=L2 epsilon=" + epsilon).budget, budget);
  }
  for (int percent = 1; percent <= 100; ++percent) {
    for (int count = 1; count <= 300; ++count) {
      ASSERT_EQ(share_of(percent / 100.0, count), (percent * count + 99) / 100);
    }
  }
}

TEST_F(LoadQuery, FlagsOverrideASpecWhosePathsAreItsOwn) {
  scratch.write(
      "specs/q.toml",
      "\xEF\xBB\xBFimage = '../set.csv'\r\nindex = [1, '3-4']\r\nproperty = 'universal'\r\n"
      "labels = '../labels.txt'\r\nrho = 0.5\r\nnorm = inf\r\nepsilon = 3\r\nmask = [0, 15]\r\n"
      "range = [0, 200]\r\nminimize = false\r\n");
  const Query query = query_of("net.onnx specs/q.toml epsilon=1");
  EXPECT_EQ(query.budget, 1);
  EXPECT_THAT(query.labels, ElementsAre(ClassIndex{1}, ClassIndex{1}, ClassIndex{0}));
  EXPECT_EQ(query.images_to_fool, 2);
  EXPECT_EQ(std::count(query.mask.begin(), query.mask.end(), true), 2);
  EXPECT_EQ(query.model->domain.ranges[0], (Interval{0, 200}));
  EXPECT_FALSE(query.minimize);

  for (const auto& [spec, fault] : std::vector<std::pair<std::string, std::string>>{
           {"\nepsilom = 1", "q.toml, line 2: unknown key 'epsilom'; did you mean 'epsilon'?"},
           {"epsilon = 0.5", "q.toml, line 1: epsilon: found 0.5"},
           {"epsilon = 1\nrho = 1", "line 2: rho: the property robustness does not use it"},
           {"[query]\nepsilon = 1", "a flat list"},
           {"count = 'yes'", "true or false"},
           {"label = [1, 2]", "one value"},
           {"norm = max", "not valid TOML"},
           {std::string(20000, '.'), "limit"}}) {
    scratch.write("q.toml", spec);
    EXPECT_THAT(fault_of(local + "q.toml"), HasSubstr(fault));
  }
}

TEST_F(LoadQuery, ADataSetGivesAQueryForEachImageOutsideTheTarget) {
  const QuerySet set =
      load_queries(arguments_of("net.onnx image=set.csv labels=labels.txt target=1 epsilon=1"));
  ASSERT_EQ(set.size(), 3);
  EXPECT_THAT(set.at(1).indices, ElementsAre(2));
  EXPECT_THAT(set.at(1).query.labels, ElementsAre(ClassIndex{2}));
  EXPECT_EQ(set.at(0).query.model, set.at(2).query.model);
}

TEST_F(LoadQuery, AProgramNeedsNoFileAndLowersItsModelOnce) {
  const auto in_memory = [](const char* name, const std::string& bytes) {
    return Source{name, std::make_shared<const std::string>(bytes)};
  };
  ModelFile model(in_memory("model", plain_onnx()));
  Description description{.image = in_memory("image", plain_images(1)),
                          .epsilon = std::vector<Radius>{{4}, {2}, {4}}};
  const QuerySet set(model, description);
  EXPECT_THAT(set.radii(), ElementsAre(2, 4));
  EXPECT_EQ(query_identity(set.at(0, 1)), query_identity(load(local + "epsilon=4")));
  EXPECT_EQ(QuerySet(model, description).at(0).query.model, set.at(0).query.model);
  description.range = {0, 300};
  EXPECT_EQ(QuerySet(model, description).at(0).query.model->domain.ranges[0].high, 300);
  description.salient = NAN;
  EXPECT_THAT(refusal([&] { QuerySet(model, description); }), HasSubstr("--salient"));
}

TEST_F(LoadQuery, ScalingGoesByChannelAndByModel) {
  const Query rgb = query_of("rgb.onnx property=inversion target=0 mean=1,2,3");
  EXPECT_THAT(rgb.model->domain.mean, ElementsAre(1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3));
  const Query pair = query_of("net.onnx property=equivalence other=unit.onnx other-divide=255");
  EXPECT_EQ(pair.model->domain.to_float(0, 255), 255);
  EXPECT_EQ(pair.other->domain.to_float(0, 255), 1);
}

TEST_F(LoadQuery, RefusalsNameTheOptionAndTheWayOut) {
  const std::string equivalence = "net.onnx property=equivalence ";
  for (const auto& [words, fault] : std::vector<std::pair<std::string, std::string>>{
           {"net.onnx epsilon=1", "needs --image"},
           {local + "label=0", "needs --epsilon"},
           {local + "epsilon=0.0314", "give 8"},
           {local + "epsilon=1.5", "give 1 or 2"},
           {local + "epsilon=0.5 norm=2", "counts their steps"},
           {local + "epsilon=-1", "--epsilon: found '-1'"},
           {local + "epsilon=1,2", "found 2 radii"},
           {local + "epsilon=1 property=assertions", "needs --vnnlib"},
           {local + "epsilon=1 count=true count-over=no", "inputs or patterns"},
           {local + "epsilon=1 norm=3", "one of inf, 0, 1, 2"},
           {local + "epsilon=1 label=3", "from 0 to 2"},
           {local + "epsilon=1 target=-1", "from 0 to 2"},
           {local + "epsilon=1 label=1 target=1", "class 1 is the label"},
           {local + "epsilon=1 label=1 labels=labels.txt", "keep one"},
           {local + "epsilon=1 labels=labels.txt", "there are 1 images"},
           {local + "epsilon=1 range=0:128", "outside the range 0:128"},
           {local + "epsilon=1 range=5", "such as 0:255"},
           {local + "epsilon=1 std=0", "a positive number"},
           {local + "epsilon=1 mean=1,2,3", "found 3 numbers"},
           {local + "epsilon=1 margin=1", "does not use it"},
           {local + "epsilon=1 index=1", "entries of one.csv are 0 to 0"},
           {local + "epsilon=1 count=true minimize=true", "keep one"},
           {local + "epsilon=1 count-over=inputs", "without --count"},
           {local + "epsilon=1 count=true count-over=patterns exclude=one.csv", "excludes inputs"},
           {local + "mask=16", "the inputs are 0 to 15"},
           {local + "mask=5-3", "rising ranges"},
           {local + "salient=0", "above 0"},
           {local + "epsilon=1 one.csv", "goes after --image"},
           {"net.onnx image=set.csv epsilon=1", "pick it with --index"},
           {"net.onnx image=set.csv epsilon=1 property=universal", "needs --rho"},
           {"rgb.onnx image=one.csv epsilon=1", "the model takes 3x2x2"},
           {"argmax.onnx image=one.csv epsilon=1 ties=violate", "ArgMax"},
           {"unit.onnx image=one.csv epsilon=1", "give --divide 255"},
           {"centred.onnx image=one.csv epsilon=1", "the network is constant"},
           {local + "epsilon=1 divide=255", "the network is constant"},
           {local + "epsilon=1 property=global-robustness",
            "--image: the property global-robustness"},
           {"net.onnx property=global-robustness", "needs --epsilon"},
           {"net.onnx property=inversion", "needs --target"},
           {"net.onnx property=inversion target=0 minimize=true", "without --image"},
           {equivalence + "other=net.onnx image=one.csv", "needs --epsilon"},
           {equivalence + "other=unit.onnx", "give --other-divide 255"},
           {equivalence + "other=centred.onnx", "--other-mean"},
           {equivalence + "other=four.onnx", "the same classes"},
           {equivalence + "other=rgb.onnx", "the same input"},
           {"net.onnx box.vnnlib epsilon=1", "a VNN-LIB query does not use it"},
           {"net.onnx box.vnnlib grid-levels=3", "needs no grid"},
           {"net.onnx box.vnnlib other=net.onnx", "no second network"},
           {"four.onnx box.vnnlib", "declares 3 outputs"},
           {"raw.onnx pair.vnnlib", "A[0] has no upper bound"},
       }) {
    EXPECT_THAT(fault_of(words), HasSubstr(fault)) << words;
  }
  EXPECT_EQ(fault_of("unit.onnx image=one.csv epsilon=1 divide=1"), "accepted");
}

TEST_F(LoadQuery, TheFirstLayerPicksTheDomainOfVnnlib) {
  using Kind = InputDomain::Kind;
  EXPECT_EQ(query_of("net.onnx whole.vnnlib").model->domain.kind, Kind::Floats);
  EXPECT_EQ(query_of("raw.onnx whole.vnnlib").model->domain.kind, Kind::Integers);
  EXPECT_THAT(query_of("raw.onnx whole.vnnlib grid-levels=5").model->domain.grid.at(0),
              ElementsAre(127, 127.5, 128, 128.5, 129));
}

TEST_F(LoadQuery, AStandaloneSpecLoadsAsTheSameQuery) {
  const auto essence = [](LoadedQuery loaded) {
    const auto forget_lines = [](auto& self, Assertion& assertion) -> void {
      assertion.comparison.line = 0;
      for (Assertion& part : assertion.parts) self(self, part);
    };
    forget_lines(forget_lines, loaded.query.assertions.formula);
    return query_identity(loaded);
  };
  std::string table = "name,low,high,step,epsilon,group\n";
  for (int input = 0; input < 16; ++input)
    table += fmt::format("f{},0,300,0.7,{},\n", input, input % 2 == 0 ? "2.1" : "");
  scratch.write("t.csv", table);
  for (const std::string& words : std::vector<std::string>{
           local + "epsilon=1.8 norm=2 ties=violate salient=0.5 knife-edge=all",
           local + "minimize=true norm=1 exclude=set.csv exclude-distance=3",
           local + "mask=0-15 norm=0",
           local + "epsilon=2 count=true count-over=patterns label=0 target=2",
           "net.onnx property=universal image=set.csv rho=0.5 epsilon=1",
           "net.onnx property=global-robustness mask=3 margin=0.25",
           "rgb.onnx property=inversion target=1 range=-5:300 mean=0.1,0.2,0.3 std=0.7",
           "net.onnx property=equivalence other=unit.onnx other-divide=255",
           local + "patch=2x1",
           local + "patch=1x2 norm=1 minimize=true",
           local + "weight-flips=2",
           local + "weight-flips=1 mask=3",
           local + "tolerance=0.5 epsilon=2",
           local + "property=monotonicity rising=1-3 falling=0",
           local + "property=monotonicity rising=1 norm=1 minimize=true",
           "net.onnx property=monotonicity falling=2 epsilon=3 norm=2 tolerance=1",
           local + "features=t.csv",
           local + "features=t.csv epsilon=0 salient=0.5",
           local + "features=t.csv epsilon=2 max-steps=1",
           local + "features=t.csv epsilon=2 norm=0",
           "net.onnx features=t.csv property=inversion target=1",
           "net.onnx box.vnnlib",
           "net.onnx pair.vnnlib",
           "raw.onnx whole.vnnlib",
           "raw.onnx whole.vnnlib grid-levels=5"}) {
    const LoadedQuery loaded = load(words);
    const std::string other = "../" + loaded.other.value_or(loaded.model).file.path.string();
    for (const Source& file : standalone_spec(loaded, other))
      scratch.write("copy/" + file.path.string(), *file.bytes);
    EXPECT_EQ(essence(load_query({loaded.model.file.path}, read_spec("copy/spec.toml"))),
              essence(loaded))
        << words;
  }
}

}  // namespace
}  // namespace bnn::test
