// What each row of intrinsics/table.def needs, and the compiler cannot check.
#include <gtest/gtest.h>

#include <algorithm>
#include <regex>
#include <string>

#include "classfile/spelling.h"
#include "library/table.h"
#include "loading/replaced_methods.h"
#include "thread/thread.h"

namespace ijen {
namespace {

struct IntrinsicRow {
  KnownMethod method;
  bool has_entry;

  std::string name() const {
    return std::string(known::name_of(known::holder_of(method))) + "." + std::string(known::name_of(method));
  }
};

constexpr IntrinsicRow kIntrinsicRows[] = {
#define INTRINSIC(method, names, nodes, entry) {KnownMethod::method, entry},
#define STUB(...) true
#define LEAF(name) true
#define NONE false
#include "intrinsics/table.def"
};

TEST(IntrinsicTable, TheCodeOfEachMethodIsJudgedBeforeItIsReplaced) {
  for (const IntrinsicRow& row : kIntrinsicRows) {
    // Its intrinsic stands down by a trait of the class, and Object has it from the start.
    if (row.method == KnownMethod::Object_new) continue;
    const bool is_listed =
        std::ranges::any_of(replaced_methods_of_all_versions(), [&](const ReplacedMethods& replaced) {
          return replaced.holder == known::holder_of(row.method) && replaced.has(known::name_of(row.method));
        });
    EXPECT_TRUE(is_listed) << row.name() << " is missing from library/replaced_methods.def, so it is never used";
  }
}

class IntrinsicsOfVersion : public testing::TestWithParam<int> {
  void SetUp() override { known::jdk_version = GetParam(); }
};
INSTANTIATE_TEST_SUITE_P(Jdk, IntrinsicsOfVersion, testing::ValuesIn(known::kSupportedJdks));

TEST_P(IntrinsicsOfVersion, EachJudgedClassExists) {
  for (const ReplacedMethods& row : replaced_methods())
    EXPECT_TRUE(known::has(row.holder)) << known::name_of(row.holder);
}

TEST(IntrinsicTable, AStubOrALeafFindsAllItsArgumentsInRegisters) {
  for (const IntrinsicRow& row : kIntrinsicRows) {
    if (!row.has_entry) continue;
    const int slots = scan_method_descriptor(known::descriptor_of(row.method), NameRules::Any).argument_slots;
    // The second slot of a long holds nothing.
    const bool ends_in_long =
        std::regex_search(std::string(known::descriptor_of(row.method)), std::regex(R"([^[]J\))"));
    EXPECT_LE(slots + (known::is_static(row.method) ? 0 : 1) - (ends_in_long ? 1 : 0), Thread::kRegisterArguments)
        << row.name();
  }
}

}  // namespace
}  // namespace ijen
