#include "cache/folder.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include "support/temp_folder.h"

namespace ijen::cache {
namespace {

using testing::HasSubstr;

class FolderTest : public testing::Test {
 protected:
  std::string make(const std::string& name, mode_t mode) const {
    std::string path = top.path() + "/" + name;
    EXPECT_EQ(mkdir(path.c_str(), 0), 0);
    EXPECT_EQ(chmod(path.c_str(), mode), 0);
    return path;
  }

  std::string write_aged(const std::string& name, time_t seconds_old) const {
    std::string path = top.write(name, std::string(1000, 'x'));
    const timespec then{time(nullptr) - seconds_old, 0};
    const timespec times[] = {then, then};
    EXPECT_EQ(utimensat(AT_FDCWD, path.c_str(), times, 0), 0);
    return path;
  }

  TempFolder top;
};

TEST_F(FolderTest, OthersMayReadIt) {
  const Folder folder = examine_folder(make("cache", 0755));
  EXPECT_TRUE(folder.exists);
  EXPECT_TRUE(folder.is_writable);
}

TEST_F(FolderTest, OthersMayNotWriteIt) {
  for (const mode_t mode : {0775, 0757, 01777}) {
    const Folder folder = examine_folder(make(std::to_string(mode), mode));
    EXPECT_EQ(folder.path, "");
    EXPECT_THAT(folder.problem, HasSubstr("another user can write"));
  }
}

TEST_F(FolderTest, AParentThatOthersCanWriteMustBeSticky) {
  make("open", 0777);
  make("sticky", 01777);
  make("open/between", 0700);
  EXPECT_FALSE(examine_folder(make("open/between/cache", 0700)).exists);
  EXPECT_EQ(examine_folder(top.path() + "/open/missing").path, "");
  EXPECT_TRUE(examine_folder(make("sticky/cache", 0700)).exists);
}

TEST_F(FolderTest, ALinkIsJudgedByWhereItLeads) {
  make("open", 0777);
  std::filesystem::create_symlink(make("open/cache", 0700), top.path() + "/bad");
  std::filesystem::create_symlink(make("cache", 0700), top.path() + "/good");
  EXPECT_EQ(examine_folder(top.path() + "/bad").path, "");
  EXPECT_EQ(examine_folder(top.path() + "/good").path, std::filesystem::canonical(top.path() + "/cache"));
}

TEST_F(FolderTest, OnlyTheUserAndRootAreTrusted) {
  struct stat status {};
  status.st_mode = 0644;
  EXPECT_TRUE(is_trusted(status));
  status.st_uid = geteuid();
  EXPECT_TRUE(is_trusted(status));
  status.st_uid = geteuid() + 1;
  EXPECT_FALSE(is_trusted(status));
}

TEST_F(FolderTest, IsMadePrivate) {
  const Folder folder = examine_folder(top.path() + "/a/b/");
  EXPECT_FALSE(folder.exists);
  ASSERT_TRUE(folder.is_writable);
  ASSERT_TRUE(make_folder(folder.path));
  EXPECT_EQ(std::filesystem::status(top.path() + "/a/b").permissions(), std::filesystem::perms::owner_all);
}

TEST_F(FolderTest, AFileIsNoFolder) {
  const std::string file = top.write("file", "");
  EXPECT_EQ(examine_folder(file).path, "");
  EXPECT_EQ(examine_folder(file + "/below").path, "");
}

TEST_F(FolderTest, TrimmingRemovesWhatWasUsedLongestAgo) {
  const std::string recent = write_aged(std::string(32, 'a') + ".0.pack", 10);
  const std::string oldest = write_aged(std::string(32, 'b') + ".1.pack", 400);
  const std::string old_image = write_aged("boot-1.image", 300);
  const std::string new_image = write_aged("boot-2.image", 20);
  trim_folder(top.path(), 2500);
  EXPECT_TRUE(std::filesystem::exists(recent) && std::filesystem::exists(new_image));
  EXPECT_FALSE(std::filesystem::exists(oldest) || std::filesystem::exists(old_image));
}

TEST_F(FolderTest, TrimmingRemovesAbandonedFilesButNotThoseBeingWritten) {
  const std::string abandoned = write_aged(std::string(32, 'a') + ".1-2.tmp", 100'000);
  const std::string in_use = write_aged(std::string(32, 'a') + ".3-4.tmp", 1);
  const std::string abandoned_image = write_aged("boot-1.image.77.tmp", 100'000);
  trim_folder(top.path(), UINT64_MAX);
  EXPECT_FALSE(std::filesystem::exists(abandoned) || std::filesystem::exists(abandoned_image));
  EXPECT_TRUE(std::filesystem::exists(in_use));
}

TEST_F(FolderTest, TrimmingLeavesOtherFiles) {
  for (const char* name : {"notes.tmp", "boot-notes.tmp", "pack-0123456789abcdef0123456789abcdef.pack", "abc"}) {
    const std::string path = write_aged(name, 100'000);
    trim_folder(top.path(), 0);
    EXPECT_TRUE(std::filesystem::exists(path)) << name;
  }
}

}  // namespace
}  // namespace ijen::cache
