#include "baseline/baseline.h"

#include "base/flags.h"
#include "base/os.h"
#include "base/striped.h"
#include "baseline/cached_code.h"
#include "baseline/compiled_methods.h"
#include "baseline/compiler.h"
#include "baseline/fallback.h"
#include "cache/store.h"
#include "code/cells.h"
#include "code/compile_log.h"
#include "loading/written_parts.h"
#include "machine/code_buffer.h"
#include "object/vm_events.h"
#include "thread/stack_walk.h"

namespace ijen {
namespace {

// Two threads may compile one method, but only one of them installs its code.
Mutex<LockRank::BaselineCode>& mutex_of(const Method& method) {
  static constinit Striped<Mutex<LockRank::BaselineCode>> mutexes;
  return mutexes[Meta(&method).bits() / sizeof(Method)];
}

Code* install_for(Method& method, CodeParts parts) {
  parts.method = &method;
  return Code::install(parts);
}

// Gives what `use` makes of the code, which lasts only as long as that call.
const Code* compile_baseline(Method& method, codegen::Counting counting,
                             FunctionRef<const Code*(const BaselineParts&)> use) {
  const FrameMap& map = frame_map_of(method);
  const CodeBuffer::Lease lease(CodeBuffer::Lease::Which::Any);
  const int64_t start = monotonic_nanos();
  const int64_t event_start = events::start_of<events::Compiled>();
  codegen::BaselineCompiler compiler(*lease, method.file(), *method.info, map, counting);
  const Code* code = use(compiler.compile());
  lease->start_afresh();
  compile_nanos += monotonic_nanos() - start;
  if (event_start != 0) events::report(events::Compiled{method, code, event_start});
  return code;
}

const Code* give_baseline_code(Method& method, const BaselineParts& made, std::string_view remark) {
  const Locked locked(mutex_of(method));
  MethodExtras& extras = method.extras();
  if (const Code* earlier = extras.baseline) return earlier;
  Code* code = install_for(method, made.parts);
  if (code == nullptr) return nullptr;

  // Code that was evicted has left its cells, and would be the same again.
  if (extras.cells == nullptr) {
    Class& holder = *method.holder;
    const size_t caches_size = made.parts.inline_cache_count * sizeof(InlineCache);
    auto* cells = static_cast<uint8_t*>(
        arena_for(WrittenPart::Cells, holder).allocate(caches_size + made.word_count * sizeof(uint32_t)));
    extras.cells = reinterpret_cast<uint32_t*>(cells + caches_size);
    extras.cells.get()[kVersionCell] = Meta<Class>(&method.version()).bits();
  }
  extras.baseline.store(code);
  register_compiled_method(method, made.word_count);
  print_compilation(*code, remark);
  return code;
}

}  // namespace

const Code* baseline_code_of(Method& method) {
  if (const Code* code = method.extras().baseline) return code;
  return compile_baseline(method, codegen::Counting::On, [&](const BaselineParts& made) {
    keep_baseline_code(method, made);
    return give_baseline_code(method, made, "");
  });
}

const Code* cached_baseline_code_of(Method& method) {
  std::vector<uint8_t> storage;
  const std::optional<BaselineParts> cached = find_baseline_code(method, storage);
  if (!cached) return nullptr;
  const Code* code = give_baseline_code(method, *cached, "from the cache");
  if (code == nullptr) cache::note_refusal(cache::Kind::BaselineCode, code_name_of(method), "the code cache is full");
  return code;
}

const Code* stop_counting(Method& method, const Code& counting) {
  MethodExtras& extras = method.extras();
  auto replace = [&](const BaselineParts& made) -> const Code* {
    const Locked locked(mutex_of(method));
    if (extras.baseline != &counting) return extras.baseline;
    Code* code = install_for(method, made.parts);
    if (code == nullptr) return nullptr;
    register_replacement(method, made.word_count);
    extras.baseline.store(code);
    print_compilation(*code, "without counters");
    return code;
  };
  const Code* code = extras.baseline;
  if (code == &counting) code = compile_baseline(method, codegen::Counting::Stopped, replace);
  if (code != nullptr) withdraw_entry(method, counting.start());
  return code;
}

}  // namespace ijen
