// Times each stage of bnn2cnf on one query: stage_bench MODEL.onnx [SPEC] [query options]
#include <benchmark/benchmark.h>

#include "formats/formula/write_formula.hpp"
#include "lib/compile/compile.hpp"
#include "tools/common/query_options.hpp"

namespace bnn {
namespace {

class NoBytes : public ByteSink {
  void write(std::string_view /*bytes*/) override {}
};

ExitCode time_stages(const Arguments& arguments) {
  const Query query = load_queries(arguments).only().query;
  const Circuit circuit = compile(query);
  const auto add = [](const std::string& name, auto stage) {
    benchmark::RegisterBenchmark(name.c_str(), [stage](benchmark::State& state) {
      while (state.KeepRunning()) benchmark::DoNotOptimize(stage());
    })->Unit(benchmark::kMillisecond);
  };
  add("load", [&] { return load_queries(arguments).only(); });
  add("compile", [&] { return compile(query); });
  for (const Encoding encoding : {Encoding::Auto, Encoding::Adder}) {
    add("write/" + std::string(name_of(encoding)), [&, encoding] {
      NoBytes sink;
      return write_formula(circuit, {query.minimize ? Format::Wcnf : Format::Cnf, encoding}, sink);
    });
  }
  benchmark::RunSpecifiedBenchmarks();
  return ExitCode::Success;
}

}  // namespace
}  // namespace bnn

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  const bnn::Command command{"",
                             "MODEL.onnx [SPEC] [options]",
                             "Times each stage of bnn2cnf.",
                             1,
                             2,
                             {bnn::query_options()},
                             bnn::time_stages};
  return bnn::run_program({"stage_bench", "time each stage of bnn2cnf", {command}}, argc, argv);
}
