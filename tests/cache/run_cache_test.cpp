#include "cache/run_cache.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/resource.h>
#include <unistd.h>

#include <map>
#include <set>
#include <thread>

#include "base/os.h"
#include "support/properties.h"
#include "support/temp_folder.h"

namespace ijen::cache {
namespace {

namespace fs = std::filesystem;
using Entry = std::vector<uint8_t>;

Key key_for(int number) { return {Kind::Class, Digest().with(number)}; }

// Up to 2 KB. The first is empty.
Entry entry_for(int number) {
  Entry bytes(number * 37 % 2048, static_cast<uint8_t>(number));
  if (!bytes.empty()) bytes.back() = number >> 8;
  return bytes;
}

std::optional<Entry> look_up(RunCache& cache, Key key) {
  Entry bytes;
  const bool is_found = cache.read(key, [&](size_t size) {
    bytes.resize(size);
    return bytes.data();
  });
  return is_found ? std::optional(bytes) : std::nullopt;
}

void add_range(RunCache& cache, int first, int end) {
  for (int number = first; number < end; ++number) cache.add(key_for(number), entry_for(number));
}

// What it finds must be right.
int count_found(RunCache& cache, int first, int end) {
  int count = 0;
  for (int number = first; number < end; ++number) {
    const std::optional<Entry> found = look_up(cache, key_for(number));
    if (!found) continue;
    EXPECT_EQ(*found, entry_for(number));
    ++count;
  }
  return count;
}

void overwrite(const std::string& path, const std::string& content) {
  std::ofstream(path, std::ios::binary) << content;
}

class RunCacheTest : public testing::Test {
 protected:
  std::unique_ptr<RunCache> start(const std::string& base_pack = "") const {
    return std::make_unique<RunCache>(application, true, base_pack);
  }
  void run_and_merge(int first, int end) const {
    const auto cache = start();
    add_range(*cache, first, end);
    cache->merge_and_stop();
  }
  void run_and_save(int first, int end) const {
    const auto cache = start();
    add_range(*cache, first, end);
    cache->save();
  }
  std::string level(size_t number) const { return path_of_level(application, number); }
  ptrdiff_t file_count() const { return std::distance(fs::directory_iterator(application.folder), {}); }

  TempFolder top;
  Application application{top.path() + "/ijen", {1, 2}, "Main -cp app.jar", {3, 4}, GiB};
};

TEST_F(RunCacheTest, TheNextRunFindsWhatWasAdded) {
  EXPECT_FALSE(start()->has_entries());
  run_and_save(0, 3000);
  const auto cache = start();
  EXPECT_EQ(count_found(*cache, 0, 6000), 3000);
  EXPECT_EQ(look_up(*cache, {Kind::Profile, key_for(1).digest}), std::nullopt);
  EXPECT_EQ(cache->tally(Kind::Class).used, 3000);
  EXPECT_EQ(cache->tally(Kind::Class).missing, 3000);
  EXPECT_EQ(file_count(), 1);
}

TEST_F(RunCacheTest, TheHeaderNamesTheApplication) {
  run_and_save(0, 1);
  std::string_view problem;
  const auto pack = Pack::open(level(0), application.build, Pack::Owner::UserOrRoot, problem);
  EXPECT_STREQ(pack->header().application.data(), "Main -cp app.jar");
}

TEST_F(RunCacheTest, AnEntryMayBeLargerThanTheBuffers) {
  const Entry large(MiB, 7);
  const auto cache = start();
  cache->add(key_for(1), large);
  cache->add(key_for(2), Entry(kLargestEntry + 1));
  cache->save();
  EXPECT_EQ(look_up(*start(), key_for(1)), large);
  EXPECT_EQ(look_up(*start(), key_for(2)), std::nullopt);
}

TEST_F(RunCacheTest, TheLatestEntryOfAKeyWins) {
  run_and_save(0, 1000);
  const auto cache = start();
  cache->add(key_for(5), Entry(20'000, 1));
  cache->add(key_for(5), Entry(20'000, 2));
  cache->save();
  EXPECT_EQ(look_up(*start(), key_for(5)), Entry(20'000, 2));
  start()->merge_and_stop();
  EXPECT_EQ(file_count(), 1);
  EXPECT_EQ(look_up(*start(), key_for(5)), Entry(20'000, 2));
}

TEST_F(RunCacheTest, ARunThatLearntNextToNothingWritesNothing) {
  run_and_save(0, 1000);
  const auto cache = start();
  add_range(*cache, 0, 1001);
  EXPECT_EQ(cache->tally(Kind::Class).added, 1);
  cache->save_and_stop();
  EXPECT_EQ(file_count(), 1);
  EXPECT_EQ(count_found(*start(), 0, 1001), 1000);
}

TEST_F(RunCacheTest, SmallGainsLeaveTheBulkAlone) {
  run_and_save(0, 5000);
  const auto bulk = read_file(level(0));
  for (int first = 5000; first < 5600; first += 30) run_and_save(first, first + 30);
  EXPECT_TRUE(read_file(level(0)) == bulk);
  EXPECT_LE(file_count(), kLevels);
  EXPECT_EQ(count_found(*start(), 0, 5600), 5600);
}

TEST_F(RunCacheTest, ARunMaySaveSeveralTimes) {
  const auto cache = start();
  for (int first = 0; first < 2000; first += 100) {
    add_range(*cache, first, first + 100);
    cache->save();
  }
  EXPECT_EQ(count_found(*start(), 0, 2000), 2000);
}

TEST_F(RunCacheTest, AMergeOrdersEntriesByFirstUse) {
  run_and_merge(1, 4);
  const auto cache = start();
  count_found(*cache, 3, 4);
  add_range(*cache, 4, 5);
  count_found(*cache, 1, 4);
  cache->merge_and_stop();
  std::string_view problem;
  const auto pack = Pack::open(level(0), application.build, Pack::Owner::UserOrRoot, problem);
  std::vector<size_t> sizes;
  for (const Row* row : pack->rows_in_order()) sizes.push_back(row->size);
  EXPECT_EQ(sizes, (std::vector{entry_for(3).size(), entry_for(4).size(), entry_for(1).size(), entry_for(2).size()}));
}

TEST_F(RunCacheTest, UnusedEntriesGoInTime) {
  run_and_merge(0, 200);
  for (const int left : {100, 100, 0}) {
    const auto cache = start();
    EXPECT_EQ(count_found(*cache, 0, 100), 100);
    cache->merge_and_stop();
    EXPECT_EQ(count_found(*start(), 100, 200), left);
  }
}

TEST_F(RunCacheTest, AMergePastItsDeadlineStillPublishesWhatIsNew) {
  run_and_save(0, 10);
  PackWriter fresh(application);
  ASSERT_TRUE(fresh.finish({}));
  const std::atomic<int64_t> deadline = 0;
  EXPECT_EQ(add_level(application, fresh, {}, {GiB, deadline}), 1);
  EXPECT_EQ(file_count(), 2);
  EXPECT_EQ(count_found(*start(), 0, 10), 10);
}

TEST_F(RunCacheTest, NoChangedByteGivesAWrongEntry) {
  run_and_save(1, 6);
  const std::string sound = *read_file(level(0));
  for (size_t at = 0; at < sound.size(); at += 3) {
    std::string damaged = sound;
    damaged[at] ^= 0x10;
    overwrite(level(0), damaged);
    EXPECT_LT(count_found(*start(), 1, 6), 5) << at;
  }
}

TEST_F(RunCacheTest, APackThatIsCutShortIsIgnored) {
  run_and_save(0, 100);
  for (size_t size = fs::file_size(level(0)) - 1; size > 0; size /= 2) {
    fs::resize_file(level(0), size);
    EXPECT_FALSE(start()->has_entries());
  }
  run_and_save(0, 100);
  EXPECT_EQ(count_found(*start(), 0, 100), 100);
}

TEST_F(RunCacheTest, ADamagedEntryIsReplaced) {
  run_and_save(1, 20);
  std::string damaged = *read_file(level(0));
  damaged[sizeof(PackHeader)] ^= 1;
  overwrite(level(0), damaged);
  const auto cache = start();
  EXPECT_EQ(count_found(*cache, 1, 20), 18);
  EXPECT_EQ(cache->tally(Kind::Class).damaged, 1);
  add_range(*cache, 1, 20);
  cache->save();
  EXPECT_EQ(count_found(*start(), 1, 20), 19);
}

TEST_F(RunCacheTest, APackMayBeCutWhileItIsOpen) {
  run_and_save(1, 1000);
  const auto cache = start();
  EXPECT_EQ(count_found(*cache, 1, 100), 99);
  fs::resize_file(level(0), 0);
  EXPECT_EQ(count_found(*cache, 500, 1000), 0);
}

TEST_F(RunCacheTest, AnotherBuildsPackIsNeverRead) {
  run_and_save(1, 100);
  const std::string foreign = *read_file(level(0));
  application.build = {5, 6};
  EXPECT_FALSE(start()->has_entries());
  run_and_save(1, 100);
  const auto cache = start();
  overwrite(level(0), foreign);
  EXPECT_EQ(count_found(*cache, 1, 100), 0);
}

TEST_F(RunCacheTest, APackThatOthersCanWriteIsIgnored) {
  run_and_save(0, 10);
  for (const mode_t mode : {0664, 0646}) {
    ASSERT_EQ(chmod(level(0).c_str(), mode), 0);
    EXPECT_FALSE(start()->has_entries());
  }
}

TEST_F(RunCacheTest, APipeInItsPlaceIsReplaced) {
  fs::create_directory(application.folder, top.path());
  ASSERT_EQ(mkfifo(level(0).c_str(), 0600), 0);
  run_and_save(0, 10);
  EXPECT_EQ(count_found(*start(), 0, 10), 10);
}

TEST_F(RunCacheTest, LeavesADescriptorThatTheProgramHasTakenOver) {
  run_and_save(1, 10);
  const std::string own_path = top.write("own", "the program's");
  const int own = open(own_path.c_str(), O_RDWR);
  const int next = dup(own);
  close(next);
  auto cache = start();
  ASSERT_EQ(dup2(own, next), next);
  EXPECT_EQ(count_found(*cache, 1, 10), 0);
  add_range(*cache, 10, 1000);
  cache->save();
  cache = nullptr;
  EXPECT_EQ(close(next), 0);
  close(own);
  EXPECT_EQ(read_file(own_path), "the program's");
}

TEST_F(RunCacheTest, StaysUnderTheLimitOnFileSize) {
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit low{300 * KiB, usual.rlim_max};
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &low), 0);
  const auto cache = start();
  add_range(*cache, 0, 1000);
  cache->save();
  setrlimit(RLIMIT_FSIZE, &usual);
  EXPECT_FALSE(cache->is_recording());
  EXPECT_EQ(file_count(), 0);
}

TEST_F(RunCacheTest, TheFolderMayVanishDuringARun) {
  const auto cache = start();
  add_range(*cache, 0, 1000);
  fs::remove_all(application.folder);
  add_range(*cache, 1000, 2000);
  cache->save();
  EXPECT_FALSE(cache->is_recording());
  EXPECT_FALSE(start()->has_entries());
}

TEST_F(RunCacheTest, UsingAPackSavesItFromEviction) {
  application.folder_limit = 700 * KiB;
  std::vector<std::string> packs;
  for (const int id : {0, 1, 2}) {
    application.id.low = id;
    run_and_save(0, 200);
    packs.push_back(level(0));
    fs::last_write_time(level(0), fs::file_time_type::clock::now() - std::chrono::hours(10 - id));
  }
  application.id.low = 0;
  start();
  application.id.low = 3;
  run_and_save(0, 200);
  EXPECT_TRUE(fs::exists(packs[0]) && fs::exists(packs[2]) && fs::exists(level(0)));
  EXPECT_FALSE(fs::exists(packs[1]));
}

TEST_F(RunCacheTest, ARunKeepsWhatFitsInHalfTheLimit) {
  application.folder_limit = MiB;
  run_and_save(0, 2000);
  EXPECT_EQ(count_found(*start(), 0, 400), 400);
  EXPECT_EQ(count_found(*start(), 600, 2000), 0);
}

TEST_F(RunCacheTest, WhatTheBasePackHasIsNotCopied) {
  run_and_save(0, 100);
  const std::string base = top.path() + "/boot.pack";
  fs::rename(level(0), base);
  const auto cache = start(base);
  EXPECT_EQ(count_found(*cache, 0, 50), 50);
  add_range(*cache, 0, 200);
  cache->merge_and_stop();
  EXPECT_EQ(count_found(*start(), 0, 200), 100);
  EXPECT_EQ(count_found(*start(base), 0, 200), 200);
}

TEST_F(RunCacheTest, ANewApplicationCopiesWhatItUsesOfARelative) {
  run_and_save(0, 1000);
  const Application first = application;
  ++application.id.low;
  const auto cache = start();
  cache->add(key_for(7), Entry(3, 9));
  EXPECT_EQ(look_up(*cache, key_for(7)), entry_for(7));
  EXPECT_EQ(count_found(*cache, 100, 200), 100);
  add_range(*cache, 950, 1050);
  cache->save();
  EXPECT_EQ(count_found(*start(), 8, 2000), 200);
  EXPECT_EQ(look_up(*start(), key_for(7)), Entry(3, 9));

  application = first;
  EXPECT_EQ(count_found(*start(), 0, 2000), 1000);
  ++application.id.high;
  EXPECT_FALSE(start()->has_entries());
}

TEST_F(RunCacheTest, OptimizedCodeServesOnlyTheApplicationThatMadeIt) {
  const Key code{Kind::OptimizedCode, {5, 6}};
  const auto cache = start();
  cache->add(code, entry_for(1));
  cache->save();
  EXPECT_EQ(look_up(*start(), code), entry_for(1));
  const std::string base = level(0);
  ++application.id.low;
  EXPECT_EQ(look_up(*start(base), code), std::nullopt);
  ++application.id.high;
  EXPECT_EQ(look_up(*start(base), code), std::nullopt);
}

TEST_F(RunCacheTest, APackIsNeverAStandardStream) {
  run_and_save(0, 10);
  const int input = dup(STDIN_FILENO);
  close(STDIN_FILENO);
  const auto cache = start();
  EXPECT_EQ(fcntl(STDIN_FILENO, F_GETFD), -1);
  dup2(input, STDIN_FILENO);
  close(input);
  EXPECT_EQ(count_found(*cache, 0, 10), 10);
}

TEST_F(RunCacheTest, ThreadsShareARun) {
  run_and_save(0, 1000);
  const auto cache = start();
  std::vector<std::jthread> threads;
  for (int first = 1000; first < 3000; first += 500) {
    threads.emplace_back([&, first] {
      add_range(*cache, first, first + 500);
      EXPECT_EQ(count_found(*cache, 0, 1000), 1000);
      cache->save();
    });
  }
  threads.clear();
  cache->merge_and_stop();
  EXPECT_EQ(count_found(*start(), 0, 3000), 3000);
}

TEST_F(RunCacheTest, RunsShareAFolder) {
  std::vector<std::jthread> threads;
  threads.reserve(8);
  for (int number = 0; number < 8; ++number) {
    threads.emplace_back([&, number] {
      for (int round = 0; round < 5; ++round) {
        count_found(*start(), 0, 1000);
        run_and_save(100 * number + 20 * round, 100 * number + 20 * round + 200);
      }
    });
  }
  threads.clear();
  EXPECT_GT(count_found(*start(), 0, 1100), 0);
  EXPECT_LE(file_count(), kLevels);
}

// Several runs in a row against a model. The cache may forget, but it never gives other bytes than a key was given.
// What a run has added or used before it merges is there for as long as later runs use it.
void check_random_runs(const Application& application) {
  constexpr int kKeys = 300;
  std::map<int, Entry> stored;
  std::set<int> promised;
  for (int runs = any_between(2, 5); runs > 0; --runs) {
    RunCache cache(application, true, "");
    std::set<int> touched;
    auto check = [&](int number) {
      const std::optional<Entry> found = look_up(cache, key_for(number));
      if (promised.contains(number)) RC_ASSERT(found.has_value());
      if (!found) return;
      RC_ASSERT(stored.contains(number));
      RC_ASSERT(*found == stored[number]);
      touched.insert(number);
    };
    for (const int number : promised) check(number);

    for (int steps = any_between(0, 40); steps > 0; --steps) {
      const int number = any_between(0, kKeys);
      if (stored.contains(number) || any_between(0, 3) == 0) {
        check(number);
        continue;
      }
      stored[number] = Entry(any_of({0, 1, 100, 5000, 70'000}), static_cast<uint8_t>(any_between(0, UINT8_MAX)));
      cache.add(key_for(number), stored[number]);
      touched.insert(number);
      if (any_between(0, 15) == 0) cache.save();
    }

    enum class Ending { Merge, Save, Kill };
    const Ending ending = any_of({Ending::Merge, Ending::Save, Ending::Kill});
    if (ending == Ending::Save) cache.save_and_stop();
    if (ending == Ending::Merge) {
      cache.merge_and_stop();
      promised = touched;
    }
  }
}

TEST_F(RunCacheTest, RandomRunsFindOnlyWhatWasStored) {
  EXPECT_TRUE(rc::check([this] {
    fs::remove_all(application.folder);
    check_random_runs(application);
  }));
}

}  // namespace
}  // namespace ijen::cache
