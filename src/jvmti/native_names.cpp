#include "jvmti/native_names.h"

#include "base/mutex.h"
#include "base/text.h"
#include "jvmti/call.h"

namespace ijen::jvmti {
namespace {

constinit Mutex<LockRank::Leaf> prefix_mutex;

// In the order in which they are applied.
std::vector<std::string> all_prefixes() {
  std::vector<std::string> prefixes;
  const Locked locked(prefix_mutex);
  for (const Env* env : Environments())
    prefixes.insert(prefixes.end(), env->native_prefixes.begin(), env->native_prefixes.end());
  return prefixes;
}

Error set_prefixes(Env& env, jint count, char* const& first) {
  if (count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  const std::span<char* const> given(&first, count);
  if (std::ranges::count(given, nullptr) != 0) return JVMTI_ERROR_NULL_POINTER;
  const Locked locked(prefix_mutex);
  env.native_prefixes.assign(given.begin(), given.end());
  return kOk;
}

Error set_prefix(Env& env, const char* prefix) {
  return set_prefixes(env, prefix != nullptr ? 1 : 0, const_cast<char*>(prefix));
}

}  // namespace

std::vector<std::string> names_without_prefixes(const Class& holder, std::string_view name) {
  std::vector<std::string> names;
  std::vector<std::string> prefixes = all_prefixes();
  std::ranges::reverse(prefixes);
  for (const std::string& prefix : prefixes) {
    if (!consume_prefix(name, prefix)) continue;
    // Only if there is a wrapper, or a name that just happens to start so would do.
    if (std::ranges::any_of(holder.methods(),
                            [&](const Method& method) { return method.name() == name && !method.is(acc::kNative); }))
      names.emplace_back(name);
  }
  return names;
}

std::vector<std::string> names_with_prefixes(std::string_view name) {
  // Each agent may have wrapped it or not.
  std::vector<std::string> names{std::string(name)};
  for (const std::string& prefix : all_prefixes()) {
    constexpr size_t kMostNames = 256;
    for (size_t i = 0, count = std::min(names.size(), kMostNames); i < count; ++i) names.push_back(prefix + names[i]);
  }
  return names;
}

void bind_native_names(Table& table) {
  bind_anywhere<set_prefix, Can::SetNativePrefix>(table.SetNativeMethodPrefix);
  bind_anywhere<set_prefixes, Can::SetNativePrefix>(table.SetNativeMethodPrefixes);
}

}  // namespace ijen::jvmti
