#include "runtime/loading/journal.h"

#include <gtest/gtest.h>

#include <memory>
#include <string>

namespace ijen {
namespace {

TEST(Journal, KeepsOnlyTheLatestEntriesInOrder) {
  const auto journal = std::make_unique<Journal>();
  for (size_t i = 0; i < Journal::kCapacity + 10; ++i) {
    journal->add({JournalEvent::Defined, 1, 2, "C" + std::to_string(i), "file:/a.jar", "Main", "main", 7});
  }
  size_t next = 10;
  journal->for_each([&](const JournalEntry& entry) {
    EXPECT_EQ(entry.class_name, "C" + std::to_string(next++));
    EXPECT_EQ(entry.asked_loader, 1);
    EXPECT_EQ(entry.defining_loader, 2);
    EXPECT_EQ(entry.detail, "file:/a.jar");
    EXPECT_EQ(entry.requesting_class, "Main");
    EXPECT_EQ(entry.requesting_method, "main");
    EXPECT_EQ(entry.requesting_bci, 7);
  });
  EXPECT_EQ(next, Journal::kCapacity + 10);
}

TEST(Journal, LongTextsKeepTheirEnds) {
  const auto journal = std::make_unique<Journal>();
  const std::string padding(70'000, 'x');
  journal->add(
      {JournalEvent::Loaded, 0, 0, padding + "/Name", padding + "/a.jar", padding + "/Main", padding + "run", 0});
  int count = 0;
  journal->for_each([&](const JournalEntry& entry) {
    ++count;
    EXPECT_TRUE(entry.class_name.ends_with("x/Name"));
    EXPECT_TRUE(entry.detail.ends_with("x/a.jar"));
    EXPECT_TRUE(entry.requesting_class.ends_with("x/Main"));
    EXPECT_TRUE(entry.requesting_method.ends_with("xrun"));
  });
  EXPECT_EQ(count, 1);
}

}  // namespace
}  // namespace ijen
