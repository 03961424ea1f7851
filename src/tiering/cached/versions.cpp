#include "tiering/cached/versions.h"

#include <algorithm>
#include <unordered_map>

#include "base/log.h"
#include "base/mutex.h"
#include "code/compile_log.h"
#include "runtime/native_memory.h"
#include "tiering/cached/keys.h"
#include "tiering/cached/portable_code.h"

namespace ijen {
namespace {

constexpr size_t kMostVersions = 4;
// A field that has had so many other values is taken to have a new one in each run.
constexpr int kOtherValuesToVary = 2;
// Code that no later run can use must not be written for ever.
constexpr uint8_t kMostReplacingRuns = 6;

// Each version has a key of its own, by its place. These are sets of places.
using Places = uint8_t;
constexpr Places set_of(uint8_t place) { return 1 << place; }

// An entry of its own. Runs that write at once may mix theirs, which only spoils the order.
struct Directory {
  uint8_t order[kMostVersions] = {};
  uint8_t count = 0;
  uint8_t replacing_runs = 0;  // Since a class last changed.

  std::span<uint8_t> places() { return {order, count}; }
};

// Methods share one if their classes have the same shape.
struct OpenDirectory : Directory {
  Places used = 0;  // In this run.
  bool has_replaced = false;
};

// What this run has found out for one method.
struct Trials {
  OpenDirectory* directory = nullptr;
  Places used = 0;
  Places other_values = 0;
  Places other_classes = 0;
  std::vector<FieldMark> other_numbers;  // One for each version that differed in it.

  // Those before the first that it has used.
  std::span<uint8_t> later_places() const {
    const std::span<uint8_t> all = directory->places();
    return {all.begin(),
            std::find_if(all.begin(), all.end(), [&](uint8_t place) { return (used & set_of(place)) != 0; })};
  }
};

struct VersionTables {
  Mutex<LockRank::CodeVersions> mutex;  // Only running threads take it, so at a safepoint it is free.
  std::unordered_map<uint64_t, OpenDirectory> directories;
  std::unordered_map<uint64_t, Trials> trials;  // By the method's address, and above that the bci.
};

VersionTables& version_tables() {
  static auto* const tables = new VersionTables;
  return *tables;
}

cache::Key key_of_version(cache::Key key, uint8_t place) {
  return {key.kind, key.digest, key.detail ^ (place + uint64_t{1}) << 56};
}

// With the mutex.
Trials& trials_of(const OptimizeRequest& request) {
  Trials& trials =
      version_tables().trials[uint64_t{static_cast<uint32_t>(request.osr_bci)} << 32 | Meta(request.method).bits()];
  if (trials.directory != nullptr) return trials;
  const cache::Key key = code_key_of(request);
  const auto [found, is_new] = version_tables().directories.try_emplace(key.digest.start() ^ key.detail);
  trials.directory = &found->second;
  if (const auto entry = is_new ? cache::find(key) : std::nullopt)
    static_cast<Directory&>(found->second) = RecordReader(*entry).get<Directory>();
  return trials;
}

void note_outcome(const OptimizeRequest& request, uint8_t place, const CodeLoading& loading) {
  const CodeLoading::Outcome outcome = loading.outcome;
  const Locked locked(version_tables().mutex);
  Trials& trials = trials_of(request);
  if (outcome == CodeLoading::Outcome::Installed) trials.directory->used |= trials.used |= set_of(place);
  if (outcome == CodeLoading::Outcome::OtherValue) trials.other_values |= set_of(place);
  if (outcome == CodeLoading::Outcome::OtherClass) trials.other_classes |= set_of(place);
  if (loading.number) trials.other_numbers.push_back(*loading.number);
}

// Takes a version out of a full directory, and gives its place.
std::optional<uint8_t> make_room(const Trials& trials) {
  OpenDirectory& directory = *trials.directory;
  const std::span<uint8_t> places = directory.places();
  auto last_among = [&](Places wanted) {
    return std::find_if(places.rbegin(), places.rend(), [&](uint8_t place) { return (wanted & set_of(place)) != 0; });
  };
  auto victim = last_among(trials.other_classes & ~directory.used);
  if (victim != places.rend()) {
    directory.replacing_runs = 0;
  } else {
    victim = last_among(trials.used | ~directory.used);
    if (victim == places.rend() || (!directory.has_replaced && directory.replacing_runs == kMostReplacingRuns))
      return std::nullopt;
    if (!std::exchange(directory.has_replaced, true)) ++directory.replacing_runs;
  }
  std::rotate(victim.base() - 1, victim.base(), places.end());
  return directory.order[--directory.count];
}

}  // namespace

CachedCode install_cached_code(Thread& thread, const OptimizeRequest& request) {
  if (!cache::has_entries() || !caches_optimized_code()) return CachedCode::None;
  Directory untried;
  {
    const Locked locked(version_tables().mutex);
    const Trials& trials = trials_of(request);
    for (const uint8_t place : trials.later_places()) {
      if (((trials.other_values | trials.other_classes) & set_of(place)) == 0) untried.order[untried.count++] = place;
    }
  }
  if (untried.count == 0 || !has_room_for_optional_work()) return CachedCode::None;
  const cache::Key key = code_key_of(request);
  CachedCode result = CachedCode::None;
  for (const uint8_t place : untried.places()) {
    const std::optional<std::vector<uint8_t>> entry = cache::find(key_of_version(key, place));
    const CodeLoading loading =
        entry ? load_portable_code(thread, request, *entry) : CodeLoading{CodeLoading::Outcome::OtherClass};
    note_outcome(request, place, loading);
    const CodeLoading::Outcome outcome = loading.outcome;
    if (outcome == CodeLoading::Outcome::Installed) return CachedCode::Installed;
    if (outcome == CodeLoading::Outcome::Failed) return CachedCode::None;
    if (outcome == CodeLoading::Outcome::TooEarly) result = CachedCode::TooEarly;
    if (!loading.reason.empty()) cache::note_refusal(key.kind, code_name_of(*request.method), loading.reason);
  }
  return result;
}

std::vector<FieldMark> varying_fields(const OptimizeRequest& request) {
  if (!cache::has_entries() || !caches_optimized_code()) return {};
  const Locked locked(version_tables().mutex);
  const std::vector<FieldMark>& all = trials_of(request).other_numbers;
  auto varies = [&](const FieldMark& field) { return std::count(all.begin(), all.end(), field) >= kOtherValuesToVary; };
  // Then the others are left out as well, or it would take two more versions for each.
  return std::any_of(all.begin(), all.end(), varies) ? all : std::vector<FieldMark>();
}

bool save_version(const OptimizeRequest& request, std::span<const uint8_t> entry) {
  const Locked locked(version_tables().mutex);
  Trials& trials = trials_of(request);
  OpenDirectory& directory = *trials.directory;
  const std::optional<uint8_t> place = directory.count < kMostVersions ? directory.count : make_room(trials);
  if (!place) return false;

  const size_t position = trials.later_places().size();
  directory.order[directory.count++] = *place;
  std::rotate(directory.order + position, directory.order + directory.count - 1, directory.order + directory.count);
  directory.used |= trials.used |= set_of(*place);
  trials.other_classes &= ~set_of(*place);

  const cache::Key key = code_key_of(request);
  RecordWriter out;
  out.put<Directory>(directory);
  cache::add(key_of_version(key, *place), entry);
  cache::add(key, out.bytes());
  return true;
}

void forget_versions_of_dead_classes() {
  std::erase_if(version_tables().trials, [](const auto& row) {
    return Meta<Method>::from_bits(static_cast<uint32_t>(row.first))->holder->has(trait::kDead);
  });
}

}  // namespace ijen
