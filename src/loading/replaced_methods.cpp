#include "loading/replaced_methods.h"

#include <algorithm>

#include "base/imaged.h"
#include "base/log.h"
#include "base/text.h"
#include "cache/store.h"
#include "classfile/code_digest.h"
#include "classfile/parser.h"
#include "library/rows.h"
#include "loading/boot_files.h"
#include "loading/boot_loader.h"
#include "loading/loader.h"
#include "object/known.h"
#include "runtime/fallback.h"

namespace ijen {
namespace {

constexpr size_t kWorkCount = static_cast<size_t>(JdkWork::Count);

constexpr char kWorkDescriptions[][40] = {
#define WORK(id, description) description,
#define METHODS(work, holder, names, versions)
#include "library/replaced_methods.def"
#undef WORK
#undef METHODS
};

constexpr ReplacedMethods kReplacedMethods[] = {
#define WORK(id, description)
#define METHODS(work, holder, names, versions) {JdkWork::work, KnownClass::holder, known::versions, names},
#include "library/replaced_methods.def"
#undef WORK
#undef METHODS
};

struct KnownCode {
  uint64_t digest;
  uint64_t versions;  // Bit N stands for JDK N.
};

// "17.0.8-17.0.21 25.0.1" has releases of 17 and 25.
consteval uint64_t versions_among(std::string_view releases) {
  uint64_t versions = 0;
  for (std::string_view rest = releases; !rest.empty();) {
    const std::string_view release = rest.substr(0, rest.find(' '));
    rest.remove_prefix(std::min(release.size() + 1, rest.size()));
    int version = 0;
    for (const char digit : release.substr(0, release.find('.'))) version = 10 * version + (digit - '0');
    versions |= uint64_t{1} << version;
  }
  return versions;
}

constexpr KnownCode kKnownCode[] = {
#define CODE(digest, releases) {digest, versions_among(releases)},
#include "library/known_code.def"
#undef CODE
};

// Or else the number of a row whose code is unknown. That verdict is final.
constexpr int16_t kUnjudged = -1, kAsWritten = -2;
struct WorkVerdict {
  std::atomic<int16_t> value = kUnjudged;
};
IMAGED WorkVerdict work_verdicts[kWorkCount];
constinit std::atomic<bool> was_stand_down_logged[kWorkCount] = {};

std::atomic<int16_t>& verdict_on(JdkWork work) { return work_verdicts[static_cast<size_t>(work)].value; }
int16_t number_of_row(const ReplacedMethods& row) { return static_cast<int16_t>(&row - kReplacedMethods); }

// In lib/modules. A class from elsewhere is judged as it is defined.
bool has_known_code(const ReplacedMethods& row) {
  const Class* loaded = loaded_class(row.holder);
  if (loaded != nullptr && !loaded->has(trait::kTransformed) && !is_java_base_patched())
    return is_known_code(row.digest_in(*loaded->file));
  const std::optional<uint64_t> digest = row.digest_in(module_image());
  return digest && is_known_code(*digest);
}

int16_t judge(JdkWork work) {
  for (const ReplacedMethods& row : replaced_methods()) {
    if (row.work == work && !has_known_code(row)) return number_of_row(row);
  }
  return kAsWritten;
}

int16_t judge_through_cache(JdkWork work) {
  const std::optional<Digest>& modules = module_image().identity();
  if (!modules) return judge(work);
  const cache::Key key{cache::Kind::JdkCode, *modules, static_cast<uint64_t>(work)};
  if (const auto entry = cache::find(key)) return load_unaligned<int16_t>(entry->data());
  const int16_t verdict = judge(work);
  cache::add(key, {reinterpret_cast<const uint8_t*>(&verdict), sizeof verdict});
  return verdict;
}

void log_stand_down(const ReplacedMethods& culprit) {
  const auto work = static_cast<size_t>(culprit.work);
  if (!log_enabled(LogTag::Cache) || was_stand_down_logged[work].exchange(true)) return;
  log(LogTag::Cache, "Standing down from {}: {} has other code than Ijen knows, in {}", kWorkDescriptions[work],
      known::name_of(culprit.holder), culprit.names);
}

}  // namespace

bool ReplacedMethods::has(std::string_view method_name) const {
  for (std::string_view rest = names; !rest.empty();) {
    if (matches(take_until(rest, ' '), method_name)) return true;
  }
  return false;
}

uint64_t ReplacedMethods::digest_in(const ClassFile& file) const {
  return digest_of_code(file, [&](std::string_view name) { return has(name); }).start();
}

std::optional<uint64_t> ReplacedMethods::digest_in(const ModuleImage& modules) const {
  std::vector<uint8_t> bytes;
  const std::string_view name = known::name_of(holder);
  if (!modules.read("java.base", std::string(name) + ".class", bytes)) return std::nullopt;
  const auto parsed = parse_class_file(bytes, {.expected_name = name, .trusted = true});
  const auto* file = std::get_if<OwnedClassFile>(&parsed);
  return file != nullptr ? std::optional(digest_in(**file)) : std::nullopt;
}

std::span<const ReplacedMethods> replaced_methods_of_all_versions() { return kReplacedMethods; }

bool is_known_code(uint64_t digest) {
  return std::ranges::any_of(kKnownCode, [&](const KnownCode& code) {
    return code.digest == digest && (code.versions >> known::jdk_version & 1) != 0;
  });
}

bool may_take_over(JdkWork work) {
  std::atomic<int16_t>& verdict = verdict_on(work);
  if (int16_t seen = verdict; seen == kUnjudged) verdict.compare_exchange_strong(seen, judge_through_cache(work));
  if (verdict == kAsWritten) return true;
  log_stand_down(kReplacedMethods[verdict]);
  return false;
}

bool may_take_over(const Method& method) {
  const KnownClass holder = method.holder->known_id;
  if (holder == KnownClass::None) return false;
  for (const ReplacedMethods& row : replaced_methods()) {
    if (row.holder == holder && row.has(method.name().text())) return may_take_over(row.work);
  }
  return false;
}

void judge_all_replaced_methods() {
  for (size_t work = 0; work < kWorkCount; ++work) may_take_over(static_cast<JdkWork>(work));
}

void judge_changed_class(const Class& klass) {
  for (const ReplacedMethods& row : replaced_methods()) {
    if (klass.known_id != row.holder || is_known_code(row.digest_in(*klass.file))) continue;
    if (verdict_on(row.work).exchange(number_of_row(row)) != kAsWritten) continue;
    log_stand_down(row);
    // A leaf of another class may be doing this one's work too.
    forget_entries_of_replaced_methods([&](JdkWork work, const Method& /*method*/) { return work == row.work; });
  }
}

void forget_entries_of_replaced_methods(FunctionRef<bool(JdkWork, const Method&)> is_wanted) {
  for (const ReplacedMethods& row : replaced_methods()) {
    const Class* holder = loaded_class(row.holder);
    if (holder == nullptr) continue;
    for (Method& method : holder->methods()) {
      if (row.has(method.name().text()) && is_wanted(row.work, method)) method.entry = Method::first_call_entry;
    }
  }
}

}  // namespace ijen
