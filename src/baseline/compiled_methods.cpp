#include "baseline/compiled_methods.h"

#include <vector>

#include "base/mutex.h"
#include "base/records.h"
#include "baseline/fallback.h"
#include "code/cells.h"
#include "code/code.h"

namespace ijen {
namespace {

struct CompiledMethod {
  Meta<Method> method;
  uint32_t word_count;
  uint32_t calls_at_last_eviction = 0;
  Code* replaced = nullptr;  // It may still have frames.
};

Mutex<LockRank::CompiledMethods> mutex;
// The cells of the boot image's code. Finding them through that code would make all of it resident.
constinit std::span<const Meta<InlineCache>> imaged_caches;
constinit std::span<const Meta<SeenTypes>> imaged_types;

std::vector<CompiledMethod>& compiled_methods() {
  static auto* const methods = new std::vector<CompiledMethod>;
  return *methods;
}

using ClassTest = FunctionRef<bool(const Class&)>;

void forget_classes_in(InlineCache& cache, ClassTest goes) {
  if (cache.second != nullptr && goes(*cache.second)) {
    cache.second = nullptr;
    cache.others_count += std::exchange(cache.second_count, 0);
  }
  if (cache.first() == nullptr || !goes(*cache.first())) return;
  cache.entry = 0;
  cache.slot = nullptr;
  cache.only_target = nullptr;
}

void forget_classes_in(SeenTypes& types, ClassTest goes) {
  if (types.only() != nullptr && goes(*types.only())) types = {};
}

template <class VisitCache, class VisitTypes>
void for_each_cell_with_classes(const MethodExtras& extras, VisitCache visit_cache, VisitTypes visit_types) {
  const Code& code = *extras.baseline.load();
  auto* end = reinterpret_cast<InlineCache*>(extras.cells.get());
  for (InlineCache* cache = end - code.inline_cache_count(); cache != end; ++cache) visit_cache(*cache);
  for (const ProfileCell& cell : code.profile_cells()) {
    if (cell.kind == ProfileCell::Kind::Types)
      visit_types(*reinterpret_cast<SeenTypes*>(extras.cells.get() + cell.word));
  }
}

void forget_classes_in_cells(const MethodExtras& extras, ClassTest goes) {
  auto forget = [&](auto& cell) { forget_classes_in(cell, goes); };
  for_each_cell_with_classes(extras, forget, forget);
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

void register_compiled_method(Method& method, uint32_t word_count) {
  const Locked locked(mutex);
  compiled_methods().push_back({&method, word_count});
}

void register_replacement(Method& method, uint32_t word_count) {
  const Locked locked(mutex);
  const auto found = std::ranges::find(compiled_methods(), Meta(&method), &CompiledMethod::method);
  if (found != compiled_methods().end()) {
    found->replaced = method.extras().baseline;
  } else {
    compiled_methods().push_back({&method, word_count});  // Its code so far is the boot image's.
  }
}

void save_compiled_methods(RecordWriter& writer) {
  std::vector<Meta<InlineCache>> caches;
  std::vector<Meta<SeenTypes>> types;
  for (const CompiledMethod& compiled : compiled_methods()) {
    forget_profile(compiled.method->extras());
    for_each_cell_with_classes(
        compiled.method->extras(), [&](InlineCache& cell) { caches.emplace_back(&cell); },
        [&](SeenTypes& cell) { types.emplace_back(&cell); });
  }
  writer.put(compiled_methods().size());
  writer.put_array<Meta<InlineCache>>(caches);
  writer.put_array<Meta<SeenTypes>>(types);
}

size_t restore_compiled_methods(RecordReader& reader) {
  const auto count = reader.get<size_t>();
  imaged_caches = reader.get_array<Meta<InlineCache>>();
  imaged_types = reader.get_array<Meta<SeenTypes>>();
  return count;
}

void free_baseline_code_of_dead_classes() {
  for (InlineCache* cache : imaged_caches) forget_classes_in(*cache, kIsUnloaded);
  for (SeenTypes* types : imaged_types) forget_classes_in(*types, kIsUnloaded);
  std::erase_if(compiled_methods(), [](const CompiledMethod& compiled) {
    const bool is_dead = compiled.method->holder->has(trait::kDead);
    const MethodExtras& extras = compiled.method->extras();
    if (is_dead) {
      extras.baseline.load()->free();
      if (compiled.replaced != nullptr) compiled.replaced->free();
    } else {
      forget_classes_in_cells(extras, kIsUnloaded);
    }
    return is_dead;
  });
}

void forget_call_targets(FunctionRef<bool(uint32_t)> is_stale_link) {
  for (const CompiledMethod& compiled : compiled_methods()) {
    const MethodExtras& extras = compiled.method->extras();
    forget_classes_in_cells(extras, [](const Class& /*klass*/) { return true; });
    for (uint32_t& word : std::span(extras.cells.get(), compiled.word_count)) {
      if (is_stale_link(word)) word = 0;
    }
  }
}

void evict_baseline_code(FunctionRef<bool(const Code*)> has_frames, bool even_if_called) {
  std::erase_if(compiled_methods(), [&](CompiledMethod& compiled) {
    MethodExtras& extras = compiled.method->extras();
    const uint32_t calls = extras.cells.get()[kCallCountCell];
    const bool was_called = calls != compiled.calls_at_last_eviction;
    compiled.calls_at_last_eviction = calls;
    if (has_frames(extras.baseline) || (was_called && !even_if_called)) return false;
    if (compiled.replaced != nullptr && has_frames(compiled.replaced)) return false;
    // The cells stay for the next time, and nothing tells them of unloading meanwhile.
    forget_classes_in_cells(extras, [](const Class& /*klass*/) { return true; });
    Code* code = extras.baseline.exchange(nullptr);
    withdraw_entry(*compiled.method, code->start());
    code->free();
    if (compiled.replaced != nullptr) {
      withdraw_entry(*compiled.method, compiled.replaced->start());
      compiled.replaced->free();
    }
    return true;
  });
}

}  // namespace ijen
