#include "base/log.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/os.h"
#include "support/temp_folder.h"

namespace ijen {
namespace {

class LogTest : public testing::Test {
 protected:
  void TearDown() override { configure_log("disable"); }
};

TEST_F(LogTest, DecoratesAsHotSpotDoes) {
  set_log_enabled(LogTag::ClassLoad, true);
  testing::internal::CaptureStdout();
  log(LogTag::ClassLoad, "{} source: {}", "A", "b");
  log(LogTag::Gc, "not asked for");
  EXPECT_THAT(testing::internal::GetCapturedStdout(),
              testing::MatchesRegex("\\[[0-9]+\\.[0-9]{3}s]\\[info]\\[class,load] A source: b\n"));
}

TEST_F(LogTest, SelectsExactSetsUnlessThereIsAWildcard) {
  EXPECT_EQ(configure_log("gc,load+class=debug,metaspace"), std::nullopt);
  EXPECT_EQ(enabled_log_tags, bit_of(LogTag::Gc) | bit_of(LogTag::ClassLoad));
  EXPECT_EQ(configure_log("all=off,class*,class+init=warning"), std::nullopt);
  EXPECT_EQ(enabled_log_tags, bit_of(LogTag::ClassLoad) | bit_of(LogTag::ClassUnload) | bit_of(LogTag::Redefinition));
  EXPECT_EQ(configure_log("disable"), std::nullopt);
  EXPECT_FALSE(log_enabled(LogTag::ClassLoad));
}

TEST_F(LogTest, NamesWhatIsWrong) {
  EXPECT_EQ(configure_log("foo"), "Invalid tag 'foo' in log selection.");
  EXPECT_EQ(configure_log("gc=foo"), "Invalid level 'foo' in log selection.");
  EXPECT_EQ(configure_log("gc:foo=x"), "Unsupported log output type: foo=x");
  EXPECT_EQ(configure_log("gc::foo"), "Invalid decorator 'foo'.");
  EXPECT_EQ(configure_log("gc:x.log::foo=1"), "Invalid option 'foo' for log file output.");
  const TempFolder folder;
  const std::string path = folder.path() + "/absent/x";
  EXPECT_EQ(configure_log("gc:" + path), "Error opening log file '" + path + "': No such file or directory");
  EXPECT_FALSE(log_enabled(LogTag::Gc));
}

TEST_F(LogTest, RotatesFiles) {
  const TempFolder folder;
  const std::string path = folder.write("a:b.log", "an earlier run\n");
  ASSERT_EQ(configure_log("gc:file=\"" + path + "\":level:filecount=3,filesize=16"), std::nullopt);
  for (const char* message : {"one", "two", "three"}) log(LogTag::Gc, "{}", message);
  EXPECT_EQ(read_file(path + ".0"), "an earlier run\n");
  EXPECT_EQ(read_file(path + ".1"), "[info] one\n[info] two\n");
  EXPECT_EQ(read_file(path), "[info] three\n");
}

}  // namespace
}  // namespace ijen
