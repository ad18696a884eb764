#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <random>
#include <set>
#include <sstream>

#include "formats/proof/check_proof.hpp"
#include "tests/support/environment.hpp"

namespace bnn::test {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;
using Clause = std::vector<int>;
using Clauses = std::vector<Clause>;

std::string line_of(const Clause& clause) { return fmt::format("{} 0\n", fmt::join(clause, " ")); }

std::string dimacs_of(const Clauses& clauses, int variables) {
  std::string text = fmt::format("p cnf {} {}\n", variables, clauses.size());
  for (const Clause& clause : clauses) text += line_of(clause);
  return text;
}

// The error, or nothing if the proof holds.
std::string fault_of(const std::string& cnf, const std::string& proof,
                     const CheckOptions& options = {}) {
  try {
    Scanner formula = Scanner::of_bytes("f.cnf", cnf), steps = Scanner::of_bytes("p", proof);
    check_proof(formula, steps, options);
    return "";
  } catch (const Error& error) {
    return error.what();
  }
}

std::string lrat_of(const std::string& cnf, const std::string& proof, LratStyle style) {
  StringSink lrat;
  EXPECT_EQ(fault_of(cnf, proof, {&lrat, style}), "") << cnf << proof;
  return lrat.text;
}

Clause random_clause(std::mt19937& random, int size, int variables) {
  Clause clause;
  while (clause.size() < size) {
    const int variable = 1 + static_cast<int>(random() % variables);
    if (std::none_of(clause.begin(), clause.end(),
                     [&](int l) { return std::abs(l) == variable; })) {
      clause.push_back(random() % 2 == 0 ? variable : -variable);
    }
  }
  return clause;
}

bool is_satisfiable(const Clauses& clauses, int variables) {
  for (unsigned bits = 0; bits < 1U << variables; ++bits) {
    const auto holds = [&](int lit) { return (bits >> (std::abs(lit) - 1) & 1) == (lit > 0); };
    const auto satisfied = [&](const Clause& c) { return std::any_of(c.begin(), c.end(), holds); };
    if (std::all_of(clauses.begin(), clauses.end(), satisfied)) return true;
  }
  return false;
}

// RUP and RAT straight from their definitions.
bool propagates_to_conflict(const Clauses& clauses, std::set<int>& false_literals) {
  for (const int lit : false_literals) {
    if (false_literals.contains(-lit)) return true;
  }
  for (bool changed = true; std::exchange(changed, false);) {
    for (Clause clause : clauses) {
      std::erase_if(clause, [&](int lit) { return false_literals.contains(lit); });
      if (clause.empty()) return true;
      if (clause.size() == 1 && false_literals.insert(-clause[0]).second) changed = true;
    }
  }
  return false;
}

bool is_rup(const Clauses& clauses, const Clause& lemma) {
  std::set<int> false_literals(lemma.begin(), lemma.end());
  return propagates_to_conflict(clauses, false_literals);
}

bool is_rat(const Clauses& clauses, const Clause& lemma) {
  return std::all_of(clauses.begin(), clauses.end(), [&](Clause resolvent) {
    if (std::erase(resolvent, -lemma[0]) == 0) return true;
    resolvent.insert(resolvent.end(), lemma.begin(), lemma.end());
    return is_rup(clauses, resolvent);
  });
}

constexpr int kSmall = 7, kWithExtensions = 9;

struct Refutation {
  Clauses clauses;
  Clauses satisfiable;  // differs in one clause
  std::string drat;
};

// Stumbles on a refutation, preferring RAT steps.
Refutation random_refutation(int seed) {
  std::mt19937 random(seed);
  Refutation result;
  while (is_satisfiable(result.clauses, kSmall)) {
    result.clauses.push_back(random_clause(random, random() % 6 == 0 ? 2 : 3, kSmall));
  }
  result.satisfiable = result.clauses;
  result.satisfiable.back() = result.satisfiable.front();
  Clauses clauses = result.clauses;
  for (std::set<int> fixed; !propagates_to_conflict(clauses, fixed);) {
    const Clause lemma = random_clause(random, 1 + static_cast<int>(random() % 3), kWithExtensions);
    if (is_rup(clauses, lemma) ? random() % 8 != 0 : !is_rat(clauses, lemma)) continue;
    clauses.push_back(lemma);
    result.drat += line_of(lemma);
    if (propagates_to_conflict(clauses, fixed)) break;
    Clauses fewer = clauses;
    const Clause dropped = fewer[random() % fewer.size()];
    fewer.erase(std::find(fewer.begin(), fewer.end(), dropped));
    const auto is_fixed = [&](int lit) { return fixed.contains(-lit); };
    if (std::any_of(dropped.begin(), dropped.end(), is_fixed)) continue;
    if (is_satisfiable(fewer, kWithExtensions)) continue;
    clauses = fewer;
    result.drat += "d " + line_of(dropped);
  }
  result.drat += "0\n";
  return result;
}

std::string mutated(const std::string& proof, std::mt19937& random) {
  std::vector<std::vector<std::string>> lines;
  std::istringstream text(proof);
  for (std::string line; std::getline(text, line);) {
    std::istringstream words(line);
    lines.emplace_back(std::istream_iterator<std::string>(words),
                       std::istream_iterator<std::string>());
  }
  auto& line = lines[random() % lines.size()];
  const auto word = line.begin() + static_cast<int>(random() % line.size());
  switch (random() % 7) {
    case 0:
      line.erase(word);
      break;
    case 1:
      *word = word->starts_with('-') ? word->substr(1) : "-" + *word;
      break;
    case 2:
      *word = std::to_string(random() % 60);
      break;
    case 3:
      line.insert(word, std::to_string(1 + random() % 9));
      break;
    case 4:
      std::swap(*word, line[random() % line.size()]);
      break;
    case 5:
      std::swap(line, lines[random() % lines.size()]);
      break;
    default:
      line.clear();
  }
  std::string result;
  for (const auto& words : lines) {
    if (!words.empty()) result += fmt::format("{}\n", fmt::join(words, " "));
  }
  return result;
}

std::string pigeonhole(int holes) {
  Clauses clauses;
  for (int pigeon = 0; pigeon <= holes; ++pigeon) {
    Clause somewhere;
    for (int hole = 1; hole <= holes; ++hole) {
      somewhere.push_back(pigeon * holes + hole);
      for (int other = 0; other < pigeon; ++other) {
        clauses.push_back({-(pigeon * holes + hole), -(other * holes + hole)});
      }
    }
    clauses.push_back(somewhere);
  }
  return dimacs_of(clauses, holes * (holes + 1));
}

bool cake_lpr_accepts(const Scratch& scratch) {
  return scratch.run("CML_HEAP_SIZE=200 CML_STACK_SIZE=50 cake_lpr f.cnf p.lrat").out ==
         "s VERIFIED UNSAT\n";
}

const std::string kFourClauses = "p cnf 2 4\n1 2 0\n-1 2 0\n1 -2 0\n-1 -2 0\n";

TEST(Checker, ReadsAllFourFormats) {
  for (const std::string& proof :
       {"2 0\n0\n"s, "c note\r\n2 0\r\nd 1 2 0\r\n0"s, "d 1 7 0\n2 2 0\n"s,
        "a\x04\0d\x02\x04\0a\0"s, "5 2 0 1 2 0\n5 d 1 2 0\n9 0 5 3 4 0\n"s,
        "\xEF\xBB\xBF"
        "5 2 0 1 2 0\r\n6 0 5 3 4 0\r\n"s,
        "a\x0a\x04\0\x02\x04\0d\x02\0a\x0c\0\x0a\x06\x08\0"s,
        "5 2000000000 2 0 1 2 0\n6 2 0 1 2 0\n2000000000 0 6 3 4 0\n"s}) {
    EXPECT_EQ(fault_of(kFourClauses, proof), "") << proof;
  }
  EXPECT_EQ(fault_of("p cnf 0 1\n0\n", ""), "");
  EXPECT_EQ(fault_of("p cnf 1 3\n1 1 0\n1 -1 0\n-1 0\n", "4 0 1 3 0\n"), "");
}

TEST(Checker, TellsBinaryLratWhoseFirstHintLooksLikeADeletion) {
  Clauses clauses(49, {2});
  clauses.insert(clauses.end(), {{1}, {-1}});
  EXPECT_THAT(fault_of(dimacs_of(clauses, 2), "a\x68\0d\x02\0"s), HasSubstr("at clause 52"));
  EXPECT_EQ(fault_of(dimacs_of(clauses, 2), "a\x68\0d\x66\0"s), "");
}

TEST(Checker, NamesWhatIsWrong) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "before it reaches a conflict"},
      {"0\n", "lemma 1 follows neither"},
      {"2 0\n1", "cut off"},
      {"2 x 0\n", "p:1: expected a number, found 'x'"},
      {"3000000000 0\n", "over the limit"},
      {"a\x84"s, "ends within a step"},
      {"a\x01\0"s, "out of range"},
      {"a\x84\0\0a\0"s, "ends in a zero byte"},
      {"5 2 0 1 2 0\n", "without the empty clause"},
      {"5 2 0 1 0\n", "do not lead to a conflict"},
      {"5 0 1 2 0\n", "hint 1 is neither unit nor false"},
      {"4 2 0 1 2 0\n", "numbers must rise"},
      {"4 d 2 0\n5 2 0 1 2 0\n", "clause 2 does not exist"},
      {"5 2 0 1 2 7 0\n", "clause 7 does not exist"},
      {"5 2 0 -3 1 0\n", "do not lead to a conflict"},
      {"5 2 0 -3 1 -3 1 0\n", "do not lead to a conflict"},
      {"5 2 0 -3 1 -2 0\n", "lacks the negated pivot"},
      {"5 2 0 -3 -4 0\n", "the resolvent with 3 does not follow"},
      {"5 0 -1 0\n", "do not lead to a conflict"}};
  for (const auto& [proof, fault] : cases) {
    EXPECT_THAT(fault_of(kFourClauses, proof), HasSubstr(fault)) << proof;
  }
}

TEST(Dimacs, RefusesWhatDiffersFromItsHeader) {
  EXPECT_EQ(fault_of("\xEF\xBB\xBF"
                     "c x\r\np  cnf 1 2\r\n1\nc y\n0 -1\t0\n%\n0\n",
                     "0\n"),
            "");
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "expected the header"},
      {"p wcnf 1 1 2\n", "found 'wcnf'"},
      {"p cnf 1 1 1\n", "end of the header"},
      {"p cnf 2000000000 1\n", "limit"},
      {"p cnf 1 2\n1 0\n", "ends after 1 of"},
      {"p cnf 1 1\n1", "without its 0"},
      {"p cnf 1 1\n1 0\n-1 0\n", "f.cnf:3: the file goes on"},
      {"p cnf 1 1\n\n2 0\n", "f.cnf:3: literal 2"},
      {"p cnf 1 1\n1.5 0\n", "found '1.5'"}};
  for (const auto& [cnf, fault] : cases) EXPECT_THAT(fault_of(cnf, "0\n"), HasSubstr(fault)) << cnf;
}

TEST(Checker, TurnsDratWithRatStepsIntoLrat) {
  const Scratch scratch;
  int with_resolvents = 0;
  for (int seed = 0; seed < 150; ++seed) {
    const Refutation refutation = random_refutation(seed);
    const std::string cnf = dimacs_of(refutation.clauses, kSmall);
    const std::string text = lrat_of(cnf, refutation.drat, LratStyle::Text);
    const std::string binary = lrat_of(cnf, text, LratStyle::Binary);
    ASSERT_EQ(lrat_of(cnf, binary, LratStyle::Text), text) << seed;
    if (text.find(" 0 -") == std::string::npos) continue;
    if (++with_resolvents > 10 || !can_run("cake_lpr")) continue;
    scratch.write("f.cnf", cnf);
    scratch.write("p.lrat", binary);
    EXPECT_TRUE(cake_lpr_accepts(scratch)) << cnf << text;
  }
  EXPECT_GT(with_resolvents, 50);
}

TEST(Checker, NeverRefutesASatisfiableFormula) {
  for (int seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    const Refutation refutation = random_refutation(seed);
    const std::string satisfiable = dimacs_of(refutation.satisfiable, kSmall);
    for (std::string proof : {refutation.drat, lrat_of(dimacs_of(refutation.clauses, kSmall),
                                                       refutation.drat, LratStyle::Text)}) {
      const std::string original = proof;
      for (int round = 1; round <= 100; ++round) {
        ASSERT_NE(fault_of(satisfiable, proof), "") << satisfiable << proof;
        proof = mutated(round % 3 == 0 || proof.empty() ? original : proof, random);
      }
    }
  }
}

// BNN_MUTATION_SEEDS asks for a longer run.
TEST(Checker, AcceptsNoMutationThatCakeLprRejects) {
  if (!can_run("cake_lpr")) return;
  const char* const seeds = std::getenv("BNN_MUTATION_SEEDS");
  const Scratch scratch;
  int accepted = 0, tried = 0;
  for (int seed = 0; seed < (seeds != nullptr ? std::stoi(seeds) : 10); ++seed) {
    std::mt19937 random(seed);
    const Refutation refutation = random_refutation(seed);
    const std::string cnf = dimacs_of(refutation.clauses, kSmall);
    const std::string valid = lrat_of(cnf, refutation.drat, LratStyle::Text);
    scratch.write("f.cnf", cnf);
    for (int round = 0; round < 40; ++round, ++tried) {
      const std::string proof = mutated(valid, random);
      if (proof == valid || !fault_of(cnf, proof).empty()) continue;
      Scanner formula = Scanner::of_bytes("f", cnf), steps = Scanner::of_bytes("p", proof);
      if (check_proof(formula, steps).find("DRAT") != std::string::npos) continue;
      ++accepted;
      scratch.write("p.lrat", proof);
      EXPECT_TRUE(cake_lpr_accepts(scratch)) << cnf << proof;
    }
  }
  EXPECT_GT(accepted, 0);
  RecordProperty("mutations", tried);
  RecordProperty("accepted", accepted);
}

TEST(Checker, ChecksRealSolversProofs) {
  const Scratch scratch;
  const std::string cnf = pigeonhole(7);
  scratch.write("f.cnf", cnf);
  std::vector<std::string> commands = {"cadical f.cnf p", "cadical --no-binary f.cnf p"};
  if (can_run("kissat"))
    commands.insert(commands.end(), {"kissat -f f.cnf p", "kissat -f --no-binary f.cnf p"});
  if (scratch.run("cadical --help").out.find("--lrat") != std::string::npos) {
    commands.insert(commands.end(),
                    {"cadical --lrat f.cnf p", "cadical --lrat --no-binary f.cnf p"});
  }
  for (const std::string& command : commands) {
    SCOPED_TRACE(command);
    ASSERT_EQ(scratch.run(command).status, 20);
    const std::string proof = scratch.read("p");
    scratch.write("p.lrat", lrat_of(cnf, proof, LratStyle::Binary));
    if (can_run("cake_lpr")) {
      EXPECT_TRUE(cake_lpr_accepts(scratch));
    }
    EXPECT_NE(fault_of(cnf, proof.substr(0, proof.size() / 2)), "");
  }
}

}  // namespace
}  // namespace bnn::test
