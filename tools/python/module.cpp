// The Python module: each function is one of the programs, with keywords for flags and arrays for
// files. __init__.pyi has its types, and docs/python.md its manual.

#include <pybind11/stl.h>

#include <mutex>
#include <numeric>

#include "formats/archive/check_archive.hpp"
#include "formats/data_set/page.hpp"
#include "formats/data_set/summary.hpp"
#include "formats/map/variable_map.hpp"
#include "formats/report/interpret.hpp"
#include "formats/report/report.hpp"
#include "formats/report/witness_files.hpp"
#include "formats/stream/input.hpp"
#include "formats/stream/output.hpp"
#include "lib/query/names.hpp"
#include "tools/common/certificates.hpp"
#include "tools/common/compile_command.hpp"
#include "tools/common/solve_options.hpp"
#include "tools/common/threads.hpp"
#include "tools/python/keywords.hpp"
#include "tools/python/unlocked.hpp"

namespace bnn::python {
namespace {

py::object from_json(const std::string& text) {
  return py::module_::import("json").attr("loads")(text);
}

// Names from files need not be UTF-8.
py::str from_text(const std::string& text) {
  return py::bytes(text).attr("decode")("utf-8", "replace");
}

class SharedModel {
 public:
  explicit SharedModel(py::handle source) : file_(source_of(source, "model")) {}

  // Several Python threads may ask at once, and only the solving runs side by side.
  std::unique_ptr<const QuerySet> queries(const Description& description) {
    const std::lock_guard lock(mutex_);
    return std::make_unique<const QuerySet>(file_, description);
  }

  const OnnxModel& onnx() {
    return *unlocked([&] {
      const std::lock_guard lock(mutex_);
      return &file_.onnx();
    });
  }

 private:
  ModelFile file_;
  std::mutex mutex_;
};

std::shared_ptr<SharedModel> model_of(py::handle model) {
  return py::isinstance<SharedModel>(model) ? model.cast<std::shared_ptr<SharedModel>>()
                                            : std::make_shared<SharedModel>(model);
}

py::object array_of(const Solved& solved, const std::optional<Witness>& witness) {
  if (!witness) return py::none();
  const py::bytes npy(witness_npy(solved.loaded.query, *witness));
  return py::module_::import("numpy").attr("load")(py::module_::import("io").attr("BytesIO")(npy));
}

py::object dict_of(const Solved& solved) {
  return from_json(report_json(solved.loaded, solved.answer));
}

void write_checked(const LoadedQuery& loaded, const std::filesystem::path& path,
                   std::string_view bytes) {
  refuse_overwriting({&path, 1}, loaded.inputs);
  write_file(path, bytes);
}

Solved solve_query(py::handle model, const py::kwargs& given) {
  const Keywords keywords(given, {engine_options(), certificate_options()});
  const std::shared_ptr<SharedModel> shared = model_of(model);
  return unlocked([&] {
    const Arguments& arguments = keywords.arguments;
    const std::unique_ptr<const QuerySet> queries = shared->queries(keywords.description);
    if (queries->size() > 1 || queries->radii().size() > 1)
      fail("there are several images or radii; pick one, or call solve_all");
    Solved solved{queries->only()};
    const Control limit({.seconds = read_time_limit(arguments)});
    check_certificate_options(arguments, solved.loaded.query);
    const auto [proof, archive] = certificate_paths(arguments);
    refuse_overwriting(std::vector{proof, archive}, solved.loaded.inputs);
    const SolveOptions options = read_solve_options(arguments, solved.loaded.query);
    solved.answer = solve(solved.loaded.query, options);
    certify(arguments, solved.loaded, solved.answer, options);
    return solved;
  });
}

struct Results {
  std::unique_ptr<const QuerySet> queries;
  std::unique_ptr<DataSetRun> run;
  std::vector<std::vector<Solved>> answers;  // by image and radius
};

std::shared_ptr<Results> solve_data_set(py::handle model, const py::kwargs& given) {
  const Keywords keywords(given, {engine_options()});
  const std::shared_ptr<SharedModel> shared = model_of(model);
  return unlocked([&] {
    auto results = std::make_shared<Results>();
    results->queries = shared->queries(keywords.description);
    std::vector<std::size_t> positions(results->queries->size());
    std::iota(positions.begin(), positions.end(), 0);
    results->answers.resize(positions.size());
    const auto keep = [answers = &results->answers](std::size_t image, std::vector<Solved> all,
                                                    const auto& /*rows*/) {
      (*answers)[image] = std::move(all);
    };
    results->run = std::make_unique<DataSetRun>(
        *results->queries, std::move(positions),
        DataSetOptions{read_solve_options(keywords.arguments, results->queries->at(0).query),
                       read_time_limit(keywords.arguments),
                       RowStyle::Json,
                       {},
                       {},
                       keep});
    results->run->solve_all();
    return results;
  });
}

py::list rows_of(const Results& results) {
  py::list rows;
  for (const py::handle line : py::bytes(results.run->rows_text()).attr("splitlines")())
    rows.append(from_json(line.cast<std::string>()));
  return rows;
}

// All arrays go by way of NumPy's own functions. The pybind11/numpy.h of Debian takes the item size
// from where NumPy 1 has it, so under NumPy 2 its arrays silently repeat their first element.
template <typename Read>
py::object by_radius(const Results& results, Read read) {
  std::vector<double> numbers;
  for (const RadiusTotals& radius : Summary(*results.run).radii) numbers.push_back(read(radius));
  return py::module_::import("numpy").attr("array")(numbers);
}

py::dict compile_query(py::handle model, py::handle formula, const py::kwargs& given) {
  OptionGroup options = formula_options();
  std::erase_if(options.options,
                [](const Option& option) { return option.long_name() == "formula"; });
  const Keywords keywords(given, {options});
  const std::shared_ptr<SharedModel> shared = model_of(model);
  const std::filesystem::path path = path_of(formula);
  const FormulaInfo info = unlocked([&] {
    return compile_as_asked(keywords.arguments, shared->queries(keywords.description)->only(), path)
        .formula;
  });
  return py::dict(py::arg("format") = name_of(info.format), py::arg("variables") = info.variables,
                  py::arg("constraints") = info.constraints, py::arg("sha256") = info.sha256);
}

Solved decode_output(py::handle map_file, py::handle solver_output, py::handle model) {
  const Source stored = source_of(map_file, "map"), printed = source_of(solver_output, "output");
  const Source given = model.is_none() ? Source{} : source_of(model, "model");
  return unlocked([&] {
    Scanner scanner = printed.bytes ? Scanner::of_bytes("the output", *printed.bytes)
                                    : Scanner::of_file(printed.path);
    const ModelPaths models{.model = given.path, .model_bytes = given.bytes};
    const VariableMap map = stored.bytes ? parse_map(*stored.bytes, stored.path, models)
                                         : read_map(stored.path, models);
    return Solved{map.loaded, interpret(map, read_solver_output(scanner))};
  });
}

py::dict check_file(py::handle archive, const py::kwargs& given) {
  const Keywords keywords(
      given, {{"", {{"max-mb", "N"}, {"threads", "N"}, {"time-limit", "SECONDS"}}}}, false);
  const Arguments& arguments = keywords.arguments;
  const std::filesystem::path path = path_of(archive);
  std::vector<std::pair<std::string, std::string>> links;
  const CheckedArchive checked = unlocked([&] {
    InputFile file(path);
    return check_archive(
        [&](std::span<char> buffer) { return file.read(buffer); },
        [&](std::string_view link, const std::string& finding) {
          links.emplace_back(link, finding);
        },
        {arguments.integer("max-mb", 1, 1'000'000'000).value_or(kDefaultArchiveMegabytes),
         read_threads(arguments), read_time_limit(arguments)});
  });
  py::list findings;
  for (const auto& [link, finding] : links)
    findings.append(py::make_tuple(link, from_text(finding)));
  return py::dict(py::arg("established") = checked.is_established,
                  py::arg("evidence") = name_of(checked.evidence),
                  py::arg("trusts_compiler") = checked.trusts_compiler,
                  py::arg("links") = findings);
}

void bind_answer(py::module_& module) {
  py::class_<Solved>(module, "Answer", "What is known about a query.")
      .def_property_readonly("verdict",
                             [](const Solved& self) { return name_of(self.answer.verdict); })
      .def_property_readonly("evidence",
                             [](const Solved& self) { return name_of(self.answer.evidence); })
      .def_property_readonly("claim",
                             [](const Solved& self) {
                               return from_text(meaning_text(self.loaded.query, self.answer));
                             })
      .def_property_readonly("note",
                             [](const Solved& self) { return from_text(note_text(self.answer)); })
      .def_property_readonly("witness",
                             [](const Solved& self) { return array_of(self, self.answer.witness); })
      .def_property_readonly(
          "candidate", [](const Solved& self) { return array_of(self, self.answer.candidate); })
      .def_property_readonly("cost",
                             [](const Solved& self) {
                               return self.answer.witness ? self.answer.replay.cost : std::nullopt;
                             })
      .def("to_dict", dict_of, "All that bnnsolve --json prints.")
      .def(
          "figure",
          [](const Solved& self) {
            if (!self.answer.witness)
              fail("the verdict is {}, so there is no witness to draw",
                   name_of(self.answer.verdict));
            return py::bytes(figure_png(self.loaded.query, self.answer));
          },
          "The witness beside the original, as the bytes of a PNG file.")
      .def("__str__",
           [](const Solved& self) { return from_text(report_text(self.loaded, self.answer)); })
      .def("__repr__", [](const Solved& self) {
        return from_text(fmt::format("<Answer {}: {}>", name_of(self.answer.verdict),
                                     claim_text(self.loaded.query, self.answer)));
      });
}

void bind_results(py::module_& module) {
  py::class_<Results, std::shared_ptr<Results>>(module, "Results", "The answers for a data set.")
      .def_property_readonly(
          "answers",
          [](const Results& self) { return py::cast(self.answers, py::return_value_policy::copy); })
      .def_property_readonly("rows", rows_of)
      .def_property_readonly(
          "summary", [](const Results& self) { return from_json(Summary(*self.run).json()); })
      .def_property_readonly("epsilon",
                             [](const Results& self) {
                               return by_radius(self, [](const RadiusTotals& radius) {
                                 return radius.epsilon.value_or(NAN);
                               });
                             })
      .def_property_readonly(
          "certified_accuracy",
          [](const Results& self) {
            if (!certifies(self.run->sample().query))
              fail("no radius was asked about; give epsilon, or read the answers' costs");
            return by_radius(self, [](const RadiusTotals& radius) {
              return radius.all.share(radius.all.certified);
            });
          })
      .def(
          "write_report",
          [](const Results& self, py::handle file) {
            const std::filesystem::path path = path_of(file);
            unlocked([&] { write_checked(self.run->sample(), path, report_page(*self.run)); });
          },
          py::arg("path"), "Writes the page of bnnsolve --report.")
      .def("__str__", [](const Results& self) { return from_text(Summary(*self.run).text()); });
}

}  // namespace

PYBIND11_MODULE(bnn2cnf, module) {
  module.doc() = "Verifies binarized neural networks. Each option of the programs is a keyword.";
  module.attr("__version__") = BNN_VERSION;
  static const py::handle error = py::exception<Error>(module, "Error", PyExc_ValueError).release();
  // NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 asks for this type
  py::register_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(std::move(thrown));
    } catch (const Error& fault) {
      PyErr_SetObject(error.ptr(), from_text(fault.what()).ptr());
    }
  });

  py::class_<SharedModel, std::shared_ptr<SharedModel>>(
      module, "Model", "An ONNX network, read once for any number of queries.")
      .def(py::init([](py::handle source) {
             auto model = std::make_shared<SharedModel>(source);
             model->onnx();
             return model;
           }),
           py::arg("source"))
      .def_property_readonly(
          "input_shape",
          [](SharedModel& self) { return py::tuple(py::cast(self.onnx().graph.input_shape)); })
      .def_property_readonly("sha256",
                             [](SharedModel& self) { return self.onnx().source.file.sha256; });
  bind_answer(module);
  bind_results(module);
  module.def("solve", solve_query, py::arg("model"), "Answers one query, as bnnsolve does.");
  module.def("solve_all", solve_data_set, py::arg("model"),
             "Answers a query for each image and radius.");
  module.def("compile", compile_query, py::arg("model"), py::arg("formula"),
             "Writes a formula and its map, as bnn2cnf does.");
  module.def("decode", decode_output, py::arg("map"), py::arg("output"),
             py::arg("model") = py::none(), "Replays a solver's output, as cnf2witness does.");
  module.def("check", check_file, py::arg("archive"), "Checks an archive, as bnnproof check does.");
}

}  // namespace bnn::python
