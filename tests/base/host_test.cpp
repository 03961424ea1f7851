// What the VM must bear from the process around it.
#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cfenv>

#include "base/float_mode.h"
#include "base/kept_file.h"
#include "base/os_thread.h"
#include "base/virtual_memory.h"
#include "support/temp_folder.h"

namespace ijen {
namespace {

TEST(KeptFile, LeavesAloneAFileThatHasTakenItsNumber) {
  const TempFolder folder;
  auto create = [&](const char* name) { return open((folder.path() + name).c_str(), O_RDWR | O_CREAT, 0600); };
  int number = -1;
  {
    const KeptFile kept(create("/own"));
    number = kept.descriptor();
    ASSERT_GE(number, 0);
    close(number);
    ASSERT_EQ(create("/program's"), number);
    EXPECT_EQ(kept.descriptor(), -1);
  }
  EXPECT_EQ(close(number), 0);
}

TEST(VirtualMemory, DiscardingZeroesLockedPagesToo) {
  const size_t size = 4 * page_size();
  uint8_t* memory = map_memory(size);
  ASSERT_EQ(mlock(memory, size), 0);
  std::fill_n(memory, size, 1);
  discard_memory(memory + 10, size - 20);
  EXPECT_EQ(std::count(memory + 10, memory + size - 10, 0), static_cast<ptrdiff_t>(size - 20));
  EXPECT_EQ(std::count(memory, memory + size, 1), 20);
  unmap_memory(memory, size);
}

TEST(OsThread, StartsInJavasFloatMode) {
  std::fesetround(FE_UPWARD);
  EXPECT_FALSE(FloatMode::current().is_of_java);
  bool has_mode_of_java = false;
  const std::optional<pthread_t> thread =
      start_joinable_thread("test", MiB, [&] { has_mode_of_java = FloatMode::current().is_of_java; });
  FloatMode::of_java().apply();
  ASSERT_TRUE(thread);
  pthread_join(*thread, nullptr);
  EXPECT_TRUE(has_mode_of_java);
}

}  // namespace
}  // namespace ijen
