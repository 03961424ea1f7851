// Runs the cases in passes/NAME.ir, of which each pass of the pipeline must have one.
//
// A case starts with a line "== Its title". Lines that start with # are comments. The others are IR with one more
// character in front, as in a diff: "-" if the line is there only before the pass, "+" if only after, and otherwise a
// space. A line "then: NAME..." runs more passes after the file's own, and a line "thorough" treats the code as hot.
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "base/flags.h"
#include "machine/cpu.h"
#include "optimizer/graphs.h"
#include "optimizer/passes/pipeline.h"

namespace ijen::ir {
namespace {

const std::filesystem::path kCaseFolder = IJEN_SOURCE_DIR "/tests/optimizer/passes";

struct Case {
  std::string title;
  std::string before = {};
  std::string after = {};
  std::vector<std::string> later_passes = {};
  bool is_thorough = false;
};

void add_line(Case& to, const std::string& line) {
  if (line == "thorough") {
    to.is_thorough = true;
    return;
  }
  if (line.starts_with("then:")) {
    std::istringstream names(line.substr(line.find(' ')));
    for (std::string name; names >> name;) to.later_passes.push_back(name);
    return;
  }
  if (line[0] != '+') to.before += line.substr(1) + "\n";
  if (line[0] != '-') to.after += line.substr(1) + "\n";
}

std::vector<Case> cases_of(const std::string& pass) {
  std::vector<Case> cases;
  std::ifstream file(kCaseFolder / (pass + ".ir"));
  for (std::string line; std::getline(file, line);) {
    if (line.empty() || line.starts_with('#')) continue;
    if (line.starts_with("== ")) {
      cases.push_back({line.substr(line.find(' ') + 1)});
    } else if (cases.empty()) {
      ADD_FAILURE() << "This line belongs to no case: " << line;
    } else {
      add_line(cases.back(), line);
    }
  }
  return cases;
}

std::vector<std::string> pass_names() {
  std::vector<std::string> names;
  for (const Pass* pass : all_passes()) names.emplace_back(pass->name);
  return names;
}

// Its place among all_passes(), or their count if there is no such pass.
size_t place_of(const std::string& pass) {
  const std::vector<std::string> names = pass_names();
  return std::ranges::find(names, pass) - names.begin();
}

void run_case(const std::string& own_pass, const Case& one) {
  TestGraph test;
  test.graph.is_thorough = one.is_thorough;
  test.graph.has_proofs = place_of(own_pass) <= place_of("forget-proofs");
  ASSERT_EQ(test.read(one.before), "");
  ASSERT_EQ(check(test.graph), "") << to_text(test.graph);
  std::vector<std::string> passes = one.later_passes;
  passes.insert(passes.begin(), own_pass);
  for (const std::string& pass : passes) {
    ASSERT_LT(place_of(pass), all_passes().size()) << "There is no pass " << pass;
    all_passes()[place_of(pass)]->run(test.graph);
    ASSERT_EQ(check(test.graph), "") << "after " << pass << "\n" << to_text(test.graph);
  }
  EXPECT_EQ(test.text(), one.after) << "\n" << own_pass << ".ir, \"" << one.title << "\", gives:\n" << test.text();
}

class PassCases : public testing::TestWithParam<std::string> {};

TEST_P(PassCases, GiveTheirExpectedGraphs) {
  const std::string& pass = GetParam();
  const std::vector<Case> cases = cases_of(pass);
  ASSERT_FALSE(cases.empty()) << "Each pass needs cases in " << kCaseFolder / (pass + ".ir");
  flags.UseAVX = 2;  // So that the cases are the same on every processor with vectors.
  if (pass.starts_with("vector") && !cpu().has_vectors) GTEST_SKIP() << "The processor has no vectors.";
  for (const Case& one : cases) {
    SCOPED_TRACE(one.title);
    run_case(pass, one);
  }
}

std::string test_name_of(const testing::TestParamInfo<std::string>& pass) {
  std::string name = pass.param;
  std::ranges::replace(name, '-', '_');
  return name;
}

INSTANTIATE_TEST_SUITE_P(Passes, PassCases, testing::ValuesIn(pass_names()), test_name_of);

TEST(PassFiles, EachBelongsToAPass) {
  for (const auto& file : std::filesystem::directory_iterator(kCaseFolder))
    EXPECT_LT(place_of(file.path().stem()), all_passes().size()) << file.path();
}

}  // namespace

}  // namespace ijen::ir
