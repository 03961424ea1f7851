#include "compiler/compiled_methods.h"

#include <vector>

#include "code/cells.h"
#include "code/code.h"
#include "compiler/entries.h"
#include "compiler/tiering/compiler_thread.h"
#include "compiler/tiering/optimized_code.h"

namespace ijen {
namespace {

struct CompiledMethod {
  Meta<Method> method;
  uint32_t calls_at_last_eviction = 0;
};

Mutex mutex;
constinit std::span<const Meta<Method>> imaged_methods;

std::vector<CompiledMethod>& compiled_methods() {
  static auto* const methods = new std::vector<CompiledMethod>;
  return *methods;
}

void forget_classes_in_cells(const MethodExtras& extras, FunctionRef<bool(const Class&)> goes) {
  const Code& code = *extras.baseline.load();
  auto* end = reinterpret_cast<InlineCache*>(extras.cells.get());
  for (InlineCache* cache = end - code.inline_cache_count(); cache != end; ++cache) {
    if (cache->second != nullptr && goes(*cache->second)) {
      cache->second = nullptr;
      cache->others_count += std::exchange(cache->second_count, 0);
    }
    if (cache->first() == nullptr || !goes(*cache->first())) continue;
    cache->entry = 0;
    cache->slot = nullptr;
    cache->only_target = nullptr;
  }
  for (const ProfileCell& cell : code.profile_cells()) {
    if (cell.kind != ProfileCell::Kind::Types) continue;
    auto& types = *reinterpret_cast<SeenTypes*>(extras.cells.get() + cell.word);
    if (types.only() != nullptr && goes(*types.only())) types = {};
  }
}

constexpr auto kIsUnloaded = [](const Class& klass) { return klass.has(trait::kDead); };

void forget_profile(MethodExtras& extras) {
  uint32_t* cells = extras.cells;
  cells[kCallCountCell] = 0;
  for (const ProfileCell& cell : extras.baseline.load()->profile_cells()) {
    if (cell.kind == ProfileCell::Kind::Receivers) {
      auto& cache = *reinterpret_cast<InlineCache*>(cells + cell.word);
      // Where any receiver will do, it says nothing of the program.
      if (cache.only_target == nullptr) std::construct_at(&cache);
      cache.second = nullptr;
      cache.second_count = cache.others_count = 0;
    } else if (cell.kind == ProfileCell::Kind::Types) {
      *reinterpret_cast<SeenTypes*>(cells + cell.word) = {};
    } else {
      cells[cell.word] = 0;
    }
  }
}

}  // namespace

void register_compiled_method(Method& method) {
  const Locked locked(mutex);
  compiled_methods().push_back({&method});
}

std::vector<Meta<Method>> forget_all_profiles() {
  std::vector<Meta<Method>> methods;
  for (const CompiledMethod& compiled : compiled_methods()) {
    forget_profile(compiled.method->extras());
    methods.push_back(compiled.method);
  }
  return methods;
}

void add_imaged_methods(std::span<const Meta<Method>> methods) { imaged_methods = methods; }

void forget_dead_classes() {
  for (Method* method : imaged_methods) forget_classes_in_cells(method->extras(), kIsUnloaded);
  forget_requests_of_dead_classes();
  free_optimized_code_of_dead_classes();
  std::erase_if(compiled_methods(), [](const CompiledMethod& compiled) {
    const bool is_dead = compiled.method->holder->has(trait::kDead);
    const MethodExtras& extras = compiled.method->extras();
    is_dead ? extras.baseline.load()->free() : forget_classes_in_cells(extras, kIsUnloaded);
    return is_dead;
  });
}

void evict_baseline_code(FunctionRef<bool(const Code*)> has_frames, bool even_if_called) {
  std::erase_if(compiled_methods(), [&](CompiledMethod& compiled) {
    MethodExtras& extras = compiled.method->extras();
    const uint32_t calls = extras.cells.get()[kCallCountCell];
    const bool was_called = std::exchange(compiled.calls_at_last_eviction, calls) != calls;
    if (has_frames(extras.baseline) || (was_called && !even_if_called)) return false;
    // The cells stay for the next time, and nothing tells them of unloading meanwhile.
    forget_classes_in_cells(extras, [](const Class& /*klass*/) { return true; });
    Code* code = extras.baseline.exchange(nullptr);
    withdraw_entry(*compiled.method, code->start());
    code->free();
    return true;
  });
}

}  // namespace ijen
