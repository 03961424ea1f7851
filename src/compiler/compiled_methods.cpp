#include "compiler/compiled_methods.h"

#include <vector>

#include "code/cells.h"
#include "code/code.h"

namespace ijen {
namespace {

Mutex mutex;

std::vector<Meta<Method>>& compiled_methods() {
  static auto* const methods = new std::vector<Meta<Method>>;
  return *methods;
}

void clear_dead_caches(const MethodExtras& extras) {
  auto* end = reinterpret_cast<InlineCache*>(extras.cells.get());
  for (InlineCache* cache = end - extras.baseline.load()->inline_cache_count(); cache != end; ++cache) {
    const Class* receiver = Meta<Class>::from_bits(static_cast<uint32_t>(cache->entry.load()));
    if (receiver == nullptr || !receiver->has(trait::kDead)) continue;
    cache->entry = 0;
    cache->slot = nullptr;
    cache->only_target = nullptr;
  }
}

}  // namespace

void register_compiled_method(Method& method) {
  const Locked locked(mutex);
  compiled_methods().emplace_back(&method);
}

void forget_dead_classes() {
  std::erase_if(compiled_methods(), [](Method* method) {
    const bool is_dead = method->holder->has(trait::kDead);
    is_dead ? method->extras().baseline.load()->free() : clear_dead_caches(method->extras());
    return is_dead;
  });
}

}  // namespace ijen
