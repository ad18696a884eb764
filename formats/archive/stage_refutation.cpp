#include "formats/archive/stage_refutation.hpp"

#include "formats/archive/check_claim.hpp"
#include "formats/archive/check_evidence.hpp"
#include "formats/archive/windows_file.hpp"
#include "formats/proof/check_proof.hpp"
#include "formats/proof/veripb_writer.hpp"
#include "lib/compile/compile.hpp"
#include "lib/proof/derive/cnf_derivation.hpp"
#include "lib/proof/derive/cut_proof.hpp"
#include "lib/proof/derive/link_circuit.hpp"
#include "lib/query/cover.hpp"

namespace bnn {
namespace {

constexpr search::Effort kShortTry = 200 * search::kMillisecond;

class LimitedFile : public OutputFile {
 public:
  LimitedFile(const std::filesystem::path& path, std::int64_t megabytes)
      : OutputFile(path), megabytes_(megabytes) {}

  void write(std::string_view bytes) override {
    if ((written_ += std::ssize(bytes)) > megabytes_ * 1'000'000)
      fail("the proof grew past the limit of {} MB (--max-proof-mb)", megabytes_);
    OutputFile::write(bytes);
  }

 private:
  std::int64_t megabytes_, written_ = 0;
};

class Refutation {
 public:
  Refutation(Members& members, const Entry& entry, const LoadedQuery& spec, const VariableMap& map,
             const RefutationOptions& options)
      : members_(members), entry_(entry), spec_(spec), map_(map), options_(options) {}

  std::string stage() {
    const bool has_gap = entry_.verdict == Verdict::Unknown;
    const bool needs_cnf = has_gap || options_.needs_cnf();
    // A CNF of real inputs holds only their grid, and so is no way out.
    const auto most =
        options_.sat_decided && !is_sampled(spec_.query) ? std::optional(kShortTry) : std::nullopt;
    if (!needs_cnf) {
      const Query query = query_to_refute(spec_.query);
      const LogitWindows windows = proof::windows_for_proof(query);
      const auto by_cut = [&](proof::ProofSink& sink) {
        return proof::write_cut_proof(query, windows, sink, most);
      };
      if (add_steps(windows, by_cut)) return {};
    }

    const Circuit circuit = needs_cnf ? compile(spec_.query, {.simplify = map_.simplify})
                                      : proof::compile_for_proof(spec_.query);
    if (circuit.legend.gap && !has_gap)
      fail("the circuit of its real inputs is too large for a proof");
    const std::vector<std::int32_t> numbers = add_cnf(circuit);
    add_lrat(circuit, !needs_cnf);
    if (has_gap || options_.trusts_compiler) return {};
    if (!proof::can_derive(map_.formula.encoding)) {
      return fmt::format(
          "the archive trusts the compiler: {} clauses are not derived from the network",
          name_of(map_.formula.encoding));
    }
    add_steps(circuit.legend.windows, [&](proof::ProofSink& sink) {
      proof::write_cnf_derivation(spec_.query, circuit, map_.formula.encoding, numbers, sink);
      return true;
    });
    return {};
  }

 private:
  std::filesystem::path add(const char* name) { return members_.add(entry_.folder + name); }

  template <typename Write>
  bool add_steps(const LogitWindows& windows, Write write) try {
    LimitedFile file(add(member::kSteps), options_.proving.most_megabytes);
    VeriPbWriter writer(file);
    if (!write(writer)) {
      members_.remove(entry_.folder + member::kSteps);
      return false;
    }
    writer.flush();
    file.commit();
    if (!windows.empty()) write_file(add(member::kWindows), windows_text(windows));
    EvidenceChecker(members_, entry_, spec_).check_steps();
    // A data set's would be many times the size of all else, and nearly alike.
    if (entry_.folder.empty()) {
      OutputFile network(add(member::kNetwork));
      write_network_opb(query_to_refute(spec_.query), windows, writer.formula_size(), network);
      network.commit();
    }
    return true;
  } catch (const proof::NotDerived& error) {
    fail("{} from the network; --trust-compiler packs a proof about the CNF alone", error.what());
  }

  std::vector<std::int32_t> add_cnf(const Circuit& circuit) {
    ShuffledFormula written = recompile_cnf(circuit, map_, add(member::kFormula));
    const VariableMap stored{
        .loaded = spec_,
        .legend = map_.shuffle_seed ? renumbered(circuit.legend, written.numbers) : circuit.legend,
        .formula = written.info,
        .simplify = map_.simplify,
        .shuffle_seed = map_.shuffle_seed};
    const std::filesystem::path path = add(member::kMap);
    write_file(path, map_text(stored, path));
    return std::move(written.numbers);
  }

  void add_lrat(const Circuit& circuit, bool is_last_resort) {
    const std::filesystem::path path = add(member::kProof);
    Scanner formula = members_.scanner_of(entry_.folder + member::kFormula);
    OutputFile file(path);
    if (!options_.proof_file.empty()) {
      Scanner given = Scanner::of_file(options_.proof_file);
      check_proof(formula, given, {.lrat = &file});
      return file.commit();
    }
    ProofOptions binary = options_.proving;
    binary.style = LratStyle::Binary;
    binary.persistent = binary.persistent || is_last_resort;
    write_proof(circuit, binary, file);
    file.commit();
    Scanner written("our own proof", stored_bytes(path));
    check_proof(formula, written, {options_.lrat_copy, options_.proving.style});
  }

  Members& members_;
  const Entry& entry_;
  const LoadedQuery& spec_;
  const VariableMap& map_;
  const RefutationOptions& options_;
};

}  // namespace

std::string stage_refutation(Members& members, const Entry& entry, const LoadedQuery& spec,
                             const VariableMap& map, const RefutationOptions& options) {
  return Refutation(members, entry, spec, map, options).stage();
}

}  // namespace bnn
