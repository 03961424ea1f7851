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

// Each version has a *place*, a small number from which its key is made. These are sets of places, with a bit for each.
using Places = uint8_t;
constexpr Places set_of(uint8_t place) { return 1 << place; }
constexpr bool is_among(uint8_t place, Places places) { return (places & set_of(place)) != 0; }

// The places of a method's versions, with the latest first. It is an entry of the cache too. Runs that write at the
// same time may mix their entries, which only spoils the order.
struct Directory {
  uint8_t order[kMostVersions] = {};
  uint8_t count = 0;
  uint8_t replacing_runs = 0;  // How many runs have replaced a version since a class last changed.

  std::span<uint8_t> places() { return {order, count}; }
  void insert(size_t position, uint8_t place) {
    std::copy_backward(order + position, order + count, order + count + 1);
    order[position] = place;
    ++count;
  }
  void remove(uint8_t place) { count = std::remove(order, order + count, place) - order; }
  std::optional<uint8_t> earliest_among(Places wanted) const {
    for (int position = count - 1; position >= 0; --position) {
      if (is_among(order[position], wanted)) return order[position];
    }
    return std::nullopt;
  }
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

  void note_used(uint8_t place) {
    used |= set_of(place);
    directory->used |= set_of(place);
  }

  // The versions that are later than any that it has used.
  std::span<uint8_t> later_places() const {
    const std::span<uint8_t> all = directory->places();
    return {all.begin(), std::ranges::find_if(all, [this](uint8_t place) { return is_among(place, used); })};
  }
};

// A request's method and its OSR entry.
using CodeEntry = std::pair<const Method*, Bci>;

struct CodeEntryHash {
  size_t operator()(const CodeEntry& entry) const { return std::hash<const Method*>()(entry.first) + entry.second; }
};

struct VersionTables {
  Mutex<LockRank::CodeVersions> mutex;  // Only running threads take it, so at a safepoint it is free.
  std::unordered_map<uint64_t, OpenDirectory> directories;
  std::unordered_map<CodeEntry, Trials, CodeEntryHash> trials;
};

VersionTables& version_tables() {
  static auto* const tables = new VersionTables;
  return *tables;
}

// The directory's key, with a different highest byte.
cache::Key key_of_version(cache::Key key, uint8_t place) {
  constexpr int kHighestByte = 56;
  const uint64_t difference = (place + uint64_t{1}) << kHighestByte;
  return {key.kind, key.digest, key.detail ^ difference};
}

// With the mutex.
Trials& trials_of(const OptimizeRequest& request) {
  Trials& trials = version_tables().trials[{request.method, request.osr_bci}];
  if (trials.directory != nullptr) return trials;
  const cache::Key key = code_key_of(request);
  const auto [found, is_new] = version_tables().directories.try_emplace(key.digest.start() ^ key.detail);
  trials.directory = &found->second;
  if (!is_new) return trials;
  if (const std::optional<std::vector<uint8_t>> entry = cache::find(key))
    static_cast<Directory&>(found->second) = RecordReader(*entry).get<Directory>();
  return trials;
}

void note_outcome(const OptimizeRequest& request, uint8_t place, const CodeLoading& loading) {
  const CodeLoading::Outcome outcome = loading.outcome;
  const Locked locked(version_tables().mutex);
  Trials& trials = trials_of(request);
  if (outcome == CodeLoading::Outcome::Installed) trials.note_used(place);
  if (outcome == CodeLoading::Outcome::OtherValue) trials.other_values |= set_of(place);
  if (outcome == CodeLoading::Outcome::OtherClass) trials.other_classes |= set_of(place);
  if (loading.number) trials.other_numbers.push_back(*loading.number);
}

// The version to drop from a full directory, if any may go. One that another method has used in this run stays.
std::optional<uint8_t> choose_victim(const Trials& trials) {
  OpenDirectory& directory = *trials.directory;
  if (const std::optional<uint8_t> outdated = directory.earliest_among(trials.other_classes & ~directory.used)) {
    directory.replacing_runs = 0;
    return outdated;
  }
  const std::optional<uint8_t> victim = directory.earliest_among(trials.used | ~directory.used);
  if (!victim || directory.has_replaced) return victim;
  if (directory.replacing_runs == kMostReplacingRuns) return std::nullopt;
  directory.has_replaced = true;
  ++directory.replacing_runs;
  return victim;
}

std::optional<uint8_t> find_free_place(const Trials& trials) {
  OpenDirectory& directory = *trials.directory;
  if (directory.count < kMostVersions) return directory.count;
  const std::optional<uint8_t> victim = choose_victim(trials);
  if (victim) directory.remove(*victim);
  return victim;
}

// Those that may still fit, in the order in which to try them.
Directory untried_versions(const OptimizeRequest& request) {
  const Locked locked(version_tables().mutex);
  const Trials& trials = trials_of(request);
  Directory untried;
  for (const uint8_t place : trials.later_places()) {
    if (!is_among(place, trials.other_values | trials.other_classes)) untried.insert(untried.count, place);
  }
  return untried;
}

}  // namespace

CachedCode install_cached_code(Thread& thread, const OptimizeRequest& request) {
  if (!cache::has_entries() || !caches_optimized_code()) return CachedCode::None;
  Directory untried = untried_versions(request);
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
  // If one varies, all that have differed are left out, or it would take two more versions to find each.
  return std::any_of(all.begin(), all.end(), varies) ? all : std::vector<FieldMark>();
}

bool save_version(const OptimizeRequest& request, std::span<const uint8_t> entry) {
  const Locked locked(version_tables().mutex);
  Trials& trials = trials_of(request);
  OpenDirectory& directory = *trials.directory;
  const std::optional<uint8_t> place = find_free_place(trials);
  if (!place) return false;

  // It comes right before the versions that this run has used and given up.
  directory.insert(trials.later_places().size(), *place);
  trials.note_used(*place);
  trials.other_classes &= ~set_of(*place);

  const cache::Key key = code_key_of(request);
  RecordWriter out;
  out.put<Directory>(directory);
  cache::add(key_of_version(key, *place), entry);
  cache::add(key, out.bytes());
  return true;
}

void forget_versions_of_dead_classes() {
  const Locked locked(version_tables().mutex);
  std::erase_if(version_tables().trials, [](const auto& row) {
    const auto& [method, osr_bci] = row.first;
    return method->holder->has(trait::kDead);
  });
}

}  // namespace ijen
