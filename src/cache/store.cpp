#include "cache/store.h"

#include "base/file_identity.h"
#include "base/flags.h"
#include "base/log.h"
#include "base/os.h"
#include "base/settings.h"
#include "base/striped.h"
#include "cache/folder.h"
#include "cache/run_cache.h"
#include "cache/seal.h"
#include "cache/store_life.h"
#include "library/version.h"

namespace ijen::cache {
namespace {

constexpr std::string_view kKindNames[] = {"classes",        "verifications", "baseline code", "profiles",
                                           "optimized code", "class path",    "lambdas",       "JDK code"};
static_assert(std::size(kKindNames) == static_cast<size_t>(Kind::Count));

RunCache* the_cache = nullptr;
constinit Apart<std::atomic<uint64_t>> activity;
std::atomic<void (*)()> busy_hook = nullptr;

std::string main_class_or_jar() {
  const std::string* command = settings.property("sun.java.command");
  return command != nullptr ? command->substr(0, command->find(' ')) : "an embedded VM";
}

// Where its classes come from.
std::string describe_paths(const std::string& main) {
  std::string text;
  for (const auto& [key, option] : {std::pair("jdk.module.path", " -p "), std::pair("java.class.path", " -cp ")}) {
    const std::string* path = settings.property(key);
    if (path != nullptr && !path->empty() && *path != main) text += option + *path;
  }
  return text;
}

// So a new version of a jar, or a copy in a temporary folder, leads to the same packs. Sharing them with a stranger
// does no harm, since it is keys that make an entry right.
std::string without_folders_and_digits(std::string_view paths) {
  auto ends_name = [](char letter) { return letter == ':' || letter == ' '; };
  std::string names;
  size_t name_start = 0;
  for (size_t i = 0; i < paths.size(); ++i) {
    const char letter = paths[i];
    const bool is_last = i + 1 == paths.size() || ends_name(paths[i + 1]);
    if (letter == '/' && !is_last) names.resize(name_start);
    if (letter != '/' && (letter < '0' || letter > '9')) names += letter;
    if (ends_name(letter)) name_start = names.size();
  }
  return names;
}

Application this_application(const std::string& folder) {
  // Much that is kept holds for one version of the JDK alone, as that a class file is not too new.
  const Digest build = identity_of_vm().with(known::jdk_version);
  const std::string main = main_class_or_jar(), paths = describe_paths(main);
  const Digest program = build.with(without_folders_and_digits(main));
  const Id id{.low = program.with(without_folders_and_digits(paths)).start(), .high = program.start()};
  return {folder, id, main + paths, build, flags.RunCacheSize};
}

void count_activity() {
  constexpr int64_t kBusyNanos = 50'000'000;
  constexpr uint64_t kBusyCount = 1000;
  // A count that is lost in a race does not matter.
  const uint64_t count = activity.value.load(std::memory_order_relaxed) + 1;
  activity.value.store(count, std::memory_order_relaxed);
  if (busy_hook.load(std::memory_order_relaxed) == nullptr) return;
  if (count < kBusyCount && uptime_nanos() < kBusyNanos) return;
  if (const auto hook = busy_hook.exchange(nullptr)) hook();
}

void log_tallies() {
  for (size_t kind = 0; kind < std::size(kKindNames); ++kind) {
    const RunCache::Tally tally = the_cache->tally(static_cast<Kind>(kind));
    if (tally.used + tally.missing + tally.damaged + tally.added == 0) continue;
    log(LogTag::Cache,
        "{}: {} found ({} bytes, {} in the base pack), {} of them refused, {} missing, {} damaged, {} added ({} bytes)",
        kKindNames[kind], tally.used, tally.used_bytes, tally.used_from_base, tally.refused, tally.missing,
        tally.damaged, tally.added, tally.added_bytes);
  }
}

}  // namespace

void open_store(void (*on_busy)()) {
  if (!flags.UseRunCache || flags.MakeBootImage != nullptr) return log(LogTag::Cache, "The run cache is turned off");
  const Folder folder = configured_folder();
  if (folder.path.empty()) {
    log(LogTag::Cache, "No cache folder: {}", folder.problem);
  } else if (!folder.is_writable) {
    log(LogTag::Cache, "{} is read-only", folder.path);
  }
  the_cache =
      new RunCache(this_application(folder.path), folder.is_writable, settings.java_home + "/lib/server/boot.pack");
  if (folder.is_writable) busy_hook = on_busy;
}

uint64_t store_activity() { return activity.value.load(std::memory_order_relaxed); }

void save_store() {
  if (the_cache != nullptr) the_cache->save();
}

void close_store() {
  if (the_cache == nullptr) return;
  busy_hook = nullptr;
  if (flags.RunCacheMerge && is_recording()) {
    the_cache->merge_and_stop();
    open_to_others_if_for_image(path_of_level(the_cache->application(), 0));
  } else {
    the_cache->save_and_stop();
  }
  if (log_enabled(LogTag::Cache)) log_tallies();
}

std::vector<Use> uses() {
  std::vector<Use> all;
  auto number = [](size_t count) { return static_cast<int64_t>(count); };
  for (size_t kind = 0; the_cache != nullptr && kind < std::size(kKindNames); ++kind) {
    const RunCache::Tally tally = the_cache->tally(static_cast<Kind>(kind));
    if (tally.used + tally.missing == 0) continue;
    all.push_back({kKindNames[kind], number(tally.used), number(tally.used_bytes), number(tally.used_from_base),
                   number(tally.refused), number(tally.missing)});
  }
  return all;
}

bool has_entries() { return the_cache != nullptr && the_cache->has_entries(); }
bool is_recording() { return the_cache != nullptr && the_cache->is_recording(); }

bool read(Key key, FunctionRef<uint8_t*(size_t size)> place) {
  if (!has_entries()) return false;
  count_activity();
  std::span<uint8_t> sealed;
  auto note_place = [&](size_t size) { return (sealed = {place(size), size}).data(); };
  return the_cache->read(key, note_place) && unseal(key.digest, sealed);
}

std::optional<std::vector<uint8_t>> find(Key key) {
  std::vector<uint8_t> bytes;
  const bool is_found = read(key, [&](size_t size) {
    bytes.resize(size);
    return bytes.data();
  });
  if (!is_found) return std::nullopt;
  bytes.resize(bytes.size() - kSealSize);
  return bytes;
}

void add(Key key, std::span<const uint8_t> bytes, Secrecy secrecy) {
  if (!is_recording()) return;
  count_activity();
  the_cache->add(key, secrecy == Secrecy::Hidden ? seal(key.digest, bytes) : seal_without_hiding(key.digest, bytes));
}

void note_refusal(Kind kind, std::string_view subject, std::string_view reason) {
  if (the_cache == nullptr || !log_enabled(LogTag::Cache)) return;
  the_cache->count_refusal(kind);
  log(LogTag::Cache, "Refused {} of {}: {}", kKindNames[static_cast<size_t>(kind)], subject, reason);
}

}  // namespace ijen::cache
