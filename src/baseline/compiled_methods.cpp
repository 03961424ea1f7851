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

// Each gives whether it has found such a class. Generated code may be using the cell.
bool forget_classes_in(InlineCache& cache, ClassTest goes) {
  const Class* second = cache.second.acquire();
  const bool has_second = second != nullptr && goes(*second);
  if (has_second) {
    cache.second.release(nullptr);
    cache.others_count += std::exchange(cache.second_count, 0);
  }
  const Class* first = cache.first();
  const bool has_first = first != nullptr && goes(*first);
  if (has_first) cache.entry = 0;
  return has_first || has_second;
}

bool forget_classes_in(SeenTypes& types, ClassTest goes) {
  const Class* only = SeenTypes(types).only();
  if (only == nullptr || !goes(*only)) return false;
  types = {};
  return true;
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

// At a safepoint.
void empty_cells_with_classes(const MethodExtras& extras) {
  for_each_cell_with_classes(
      extras,
      [](InlineCache& cache) {
        forget_classes_in(cache, [](const Class& /*klass*/) { return true; });
        cache.only_target = nullptr;
      },
      [](SeenTypes& types) { forget_classes_in(types, [](const Class& /*klass*/) { return true; }); });
}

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

bool clear_cells_that_name(FunctionRef<bool(const Class&)> goes) {
  constexpr size_t kMethodsAtOnce = 256;  // A thread that compiles a method waits meanwhile.
  bool has_found_any = false;
  auto forget = [&](auto& cell) { has_found_any |= forget_classes_in(cell, goes); };
  for (InlineCache* cache : imaged_caches) forget(*cache);
  for (SeenTypes* types : imaged_types) forget(*types);
  for (size_t first = 0;; first += kMethodsAtOnce) {
    const Locked locked(mutex);
    if (first >= compiled_methods().size()) return has_found_any;
    for (size_t i = first; i < std::min(first + kMethodsAtOnce, compiled_methods().size()); ++i)
      for_each_cell_with_classes(compiled_methods()[i].method->extras(), forget, forget);
  }
}

void unlist_baseline_code_of_dead_classes(std::vector<Code*>& unlisted) {
  const Locked locked(mutex);
  std::erase_if(compiled_methods(), [&](const CompiledMethod& compiled) {
    if (!compiled.method->holder->has(trait::kDead)) return false;
    unlisted.push_back(compiled.method->extras().baseline);
    if (compiled.replaced != nullptr) unlisted.push_back(compiled.replaced);
    return true;
  });
}

void forget_call_targets(FunctionRef<bool(uint32_t)> is_stale_link) {
  for (const CompiledMethod& compiled : compiled_methods()) {
    const MethodExtras& extras = compiled.method->extras();
    empty_cells_with_classes(extras);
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
    empty_cells_with_classes(extras);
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
