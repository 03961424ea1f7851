#include "base/flags.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cstdio>
#include <sstream>

#include "base/hotspot_flags.h"

namespace ijen {
namespace {

class FlagsTest : public testing::Test {
 protected:
  void TearDown() override { flags = Flags(); }

  static std::string refusal(std::string_view setting) { return set_flag(setting).value_or(FlagError()).message; }

  static std::string warning(std::string_view setting) {
    testing::internal::CaptureStderr();
    EXPECT_EQ(refusal(setting), "");
    return testing::internal::GetCapturedStderr();
  }
};

TEST_F(FlagsTest, SetsEachTypeAndRemembersIt) {
  EXPECT_FALSE(flags.is_set(Flag::NewSize));
  for (const char* setting : {"NewSize=3m", "+VerifyHeap", "-MaxFDLimit", "ActiveProcessorCount=-5",
                              "MaxRAMPercentage=12.5", "ErrorFile=a", "ErrorFile=b", "MinRAMFraction=4"}) {
    EXPECT_EQ(refusal(setting), "");
  }
  EXPECT_TRUE(flags.is_set(Flag::NewSize));
  EXPECT_EQ(flags.NewSize, 3 * MiB);
  EXPECT_TRUE(flags.VerifyHeap);
  EXPECT_FALSE(flags.MaxFDLimit);
  EXPECT_EQ(flags.ActiveProcessorCount, -5);
  EXPECT_EQ(flags.MaxRAMPercentage, 12.5);
  EXPECT_EQ(flags.MinRAMPercentage, 25);
  EXPECT_STREQ(flags.ErrorFile, "b");
}

TEST_F(FlagsTest, ListsAccumulate) {
  set_flag("OnOutOfMemoryError=one");
  set_flag("OnOutOfMemoryError=two");
  EXPECT_STREQ(flags.OnOutOfMemoryError, "one\ntwo");
}

TEST_F(FlagsTest, RefusesWithHotSpotsMessages) {
  EXPECT_EQ(refusal("+Foo"), "Unrecognized VM option 'Foo'");
  EXPECT_EQ(refusal("UseSerialGC=true"), "Missing +/- setting for VM option 'UseSerialGC=true'");
  EXPECT_EQ(refusal("+NewSize"), "Unexpected +/- setting in VM option 'NewSize'");
  EXPECT_EQ(refusal("NewRatio=-1"), "Improperly specified VM option 'NewRatio=-1'");
  EXPECT_EQ(refusal("ActiveProcessorCount=2g"), "Improperly specified VM option 'ActiveProcessorCount=2g'");
  EXPECT_EQ(refusal("MaxInlineLevel=x"), "Improperly specified VM option 'MaxInlineLevel=x'");
  EXPECT_EQ(refusal("ThreadStackSize=-1"),
            "intx ThreadStackSize=-1 is outside the allowed range [ 0 ... 1048576 ]\n"
            "Improperly specified VM option 'ThreadStackSize=-1'");
  EXPECT_EQ(refusal("MaxRAMPercentage=101"),
            "double MaxRAMPercentage=101.000000 is outside the allowed range [ 0.000000 ... 100.000000 ]\n"
            "Improperly specified VM option 'MaxRAMPercentage=101'");
  EXPECT_FALSE(flags.is_set(Flag::MaxRAMPercentage));
}

TEST_F(FlagsTest, ARecordingsOptionsFollowAColonOrAnEqualsSignOrAreLeftOut) {
  EXPECT_EQ(warning("StartFlightRecording:name=a,disk=false"), "");
  EXPECT_EQ(warning("StartFlightRecording=name=b"), "");
  EXPECT_EQ(warning("StartFlightRecording"), "");
  EXPECT_STREQ(flags.StartFlightRecording, "name=a,disk=false\nname=b\ndumponexit=false");
}

TEST_F(FlagsTest, WarnsOnlyWhenAMissingFeatureIsAskedFor) {
  EXPECT_EQ(warning("TieredStopAtLevel=1"), "");
  EXPECT_EQ(warning("-AbortVMOnCompilationFailure"), "");
  EXPECT_EQ(warning("+CompactStrings"), "");
  EXPECT_NE(warning("+AbortVMOnCompilationFailure").find("-XX:+AbortVMOnCompilationFailure"), std::string::npos);
  EXPECT_NE(warning("-CompactStrings").find("-XX:-CompactStrings"), std::string::npos);
}

TEST_F(FlagsTest, EachNameIsInOneTableAndCanBeFound) {
  for (const HotSpotFlag& flag : hotspot_flag_table()) EXPECT_EQ(find_hotspot_flag(flag.name), &flag) << flag.name;
  // A flag that Ijen honours has a row there only to say which JDKs have it.
  for (const FlagInfo& flag : flag_table()) {
    const HotSpotFlag* row = find_hotspot_flag(flag.name);
    EXPECT_TRUE(row == nullptr || !row->is_in_jdk(17) || !row->is_in_jdk(25)) << flag.name;
  }
}

TEST_F(FlagsTest, KnowsEveryProductFlagOfTheStockJdk) {
  FILE* listing = popen("\"${IJEN_UNIT_JDK:-" IJEN_STOCK_JDK "}/bin/java\" -XX:+PrintFlagsFinal --version", "r");
  ASSERT_NE(listing, nullptr);
  int count = 0;
  for (char line[512]; std::fgets(line, sizeof line, listing);) {
    std::string type;
    std::string name;
    std::string equals;
    std::istringstream(line) >> type >> name >> equals;
    if (equals != "=") continue;
    ++count;
    EXPECT_FALSE(set_flag(name).value_or(FlagError()).unknown) << name;
  }
  EXPECT_EQ(pclose(listing), 0);
  EXPECT_GT(count, 500);
}

TEST(ParseSize, RefusesWhatIsNoSize) {
  for (const char* text : {"", "k", "-1", "+1", "1kb", "12q", " 1", "0x", "18446744073709551616", "16777216t"}) {
    EXPECT_EQ(parse_size(text), std::nullopt) << text;
  }
  EXPECT_EQ(parse_size("0x10K"), 16 * KiB);
}

TEST(ParseSize, ScalesOrReportsOverflow) {
  EXPECT_TRUE(rc::check([](uint64_t number) {
    const int unit = *rc::gen::inRange(0, 4);
    const __uint128_t exact = __uint128_t{number} << (10 * (unit + 1));
    const std::optional<uint64_t> parsed = parse_size(std::to_string(number) + "kMgT"[unit]);
    return exact > UINT64_MAX ? !parsed : parsed == static_cast<uint64_t>(exact);
  }));
}

}  // namespace
}  // namespace ijen
