#include "loading/boot_files.h"

#include <dlfcn.h>
#include <gtest/gtest.h>

#include "base/bits.h"
#include "base/settings.h"
#include "support/temp_folder.h"

namespace ijen {
namespace {

class BootFilesTest : public testing::Test {
 protected:
  // The JDK's libraries need a libjvm.so for their locks. The stock one serves, without being started.
  static void load_jdk_libraries() {
    settings.java_home = IJEN_STOCK_JDK;
    ASSERT_NE(dlopen(IJEN_STOCK_JDK "/lib/server/libjvm.so", RTLD_LAZY | RTLD_GLOBAL), nullptr) << dlerror();
  }

  int run_tool(const std::string& command) const {
    return std::system(("cd " + folder.path() + " && " IJEN_STOCK_JDK "/bin/" + command).c_str());
  }

  std::string text() const { return {bytes.begin(), bytes.end()}; }

  const TempFolder folder;
  const std::unique_ptr<ModuleImage> image = ModuleImage::open(IJEN_STOCK_JDK "/lib/modules");
  std::vector<uint8_t> bytes;
};

TEST_F(BootFilesTest, ReadsClassesFromTheImage) {
  ASSERT_TRUE(image);
  for (const char* name : {"java/lang/Object.class", "java/util/Map$Entry.class", "module-info.class"}) {
    ASSERT_TRUE(image->read("java.base", name, bytes)) << name;
    EXPECT_EQ(load_big32(bytes.data()), 0xCAFEBABE) << name;
  }
  EXPECT_TRUE(image->read("java.sql", "java/sql/Date.class", bytes));
}

TEST_F(BootFilesTest, FindsNothingUnderOtherNames) {
  EXPECT_FALSE(image->read("java.base", "java/sql/Date.class", bytes));
  EXPECT_FALSE(image->read("java.base", "java/lang/Object", bytes));
  EXPECT_FALSE(image->read("", "", bytes));
  for (int i = 0; i < 1000; ++i) EXPECT_FALSE(image->read("java.base", fmt::format("java/lang/C{}.class", i), bytes));
}

TEST_F(BootFilesTest, RefusesWhatIsNoImage) {
  std::string start(100'000, '\0');
  std::ifstream(IJEN_STOCK_JDK "/lib/modules").read(start.data(), std::ssize(start));
  EXPECT_FALSE(ModuleImage::open(folder.write("truncated", start)));
  EXPECT_FALSE(ModuleImage::open(folder.write("text", std::string(100, 'x'))));
  EXPECT_FALSE(ModuleImage::open(folder.path() + "/absent"));
}

TEST_F(BootFilesTest, ReadsCompressedImages) {
  load_jdk_libraries();
  ASSERT_EQ(run_tool("jlink --add-modules java.base --compress=2:filter=**/Object.class --output small"), 0);
  const std::unique_ptr<ModuleImage> compressed = ModuleImage::open(folder.path() + "/small/lib/modules");
  ASSERT_TRUE(compressed);
  std::vector<uint8_t> expected;
  ASSERT_TRUE(image->read("java.base", "java/lang/Object.class", expected));
  ASSERT_TRUE(compressed->read("java.base", "java/lang/Object.class", bytes));
  EXPECT_EQ(bytes, expected);
}

TEST_F(BootFilesTest, SearchesFoldersAndJarsInOrder) {
  load_jdk_libraries();
  folder.write("first/p/Both.class", "first");
  folder.write("second/p/Both.class", "second");
  folder.write("second/p/Only.class", std::string(1000, 'x'));
  ASSERT_EQ(run_tool("jar cf second.jar -C second ."), 0);
  const std::string first = folder.path() + "/first";
  const std::string jar = folder.path() + "/second.jar";

  SearchPath path;
  path.append(folder.path() + "/absent::" + folder.write("damaged.jar", "no zip") + ":" + first);
  path.append(jar);
  EXPECT_EQ(path.read("p/Both.class", bytes), first);
  EXPECT_EQ(text(), "first");
  EXPECT_EQ(path.read("p/Only.class", bytes), jar);
  EXPECT_EQ(text(), std::string(1000, 'x'));
  EXPECT_EQ(path.read("p/Neither.class", bytes), std::nullopt);
}

}  // namespace
}  // namespace ijen
