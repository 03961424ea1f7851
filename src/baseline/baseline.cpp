#include "baseline/baseline.h"

#include "base/flags.h"
#include "base/os.h"
#include "baseline/cached_code.h"
#include "baseline/compiled_methods.h"
#include "baseline/compiler.h"
#include "cache/store.h"
#include "code/cells.h"
#include "code/compile_log.h"
#include "loading/written_parts.h"
#include "machine/code_buffer.h"
#include "object/vm_events.h"
#include "thread/stack_walk.h"

namespace ijen {
namespace {

// With the buffer's lease, which keeps two threads from doing this for one method.
const Code* give_baseline_code(Method& method, BaselineParts made, std::string_view remark) {
  const std::string name = flags.PerfMap ? code_name_of(method) : "";
  made.parts.name = name;
  made.parts.method = &method;
  Code* code = Code::install(made.parts);
  if (code == nullptr) return nullptr;

  // Code that was evicted has left its cells, and would be the same again.
  MethodExtras& extras = method.extras();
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
  MethodExtras& extras = method.extras();
  if (const Code* code = extras.baseline.load()) return code;
  const FrameMap& map = frame_map_of(method);
  const CodeBuffer::Lease lease;
  if (const Code* code = extras.baseline.load()) return code;

  const int64_t start = monotonic_nanos();
  const int64_t event_start = events::start_of<events::Compiled>();
  codegen::BaselineCompiler compiler(*lease, method.file(), *method.info, map);
  const BaselineParts made = compiler.compile();
  keep_baseline_code(method, made);
  const Code* code = give_baseline_code(method, made, "");
  lease->start_afresh();
  compile_nanos += monotonic_nanos() - start;
  if (event_start != 0) events::report(events::Compiled{method, code, event_start});
  return code;
}

const Code* cached_baseline_code_of(Method& method) {
  std::vector<uint8_t> storage;
  const std::optional<BaselineParts> cached = find_baseline_code(method, storage);
  if (!cached) return nullptr;
  const CodeBuffer::Lease lease;
  if (const Code* code = method.extras().baseline.load()) return code;
  const Code* code = give_baseline_code(method, *cached, "from the cache");
  if (code == nullptr) cache::note_refusal(cache::Kind::BaselineCode, code_name_of(method), "the code cache is full");
  return code;
}

}  // namespace ijen
