#include "execution/entries.h"

#include <algorithm>

#include "base/fatal.h"
#include "base/flags.h"
#include "base/spare_memory.h"
#include "baseline/baseline.h"
#include "baseline/fallback.h"
#include "code/code_cache.h"
#include "code/compile_commands.h"
#include "execution/client.h"
#include "interpreter/interpreter.h"
#include "intrinsics/intrinsics.h"
#include "loading/overriding.h"
#include "machine/code_buffer.h"
#include "machine/stubs.h"
#include "object/known.h"
#include "tiering/compiler_thread.h"
#include "tiering/installed/optimized_code.h"

namespace ijen {
namespace {

const void* ordinary_entry(Method& method) {
  if (method.primitive != HandlePrimitive::None) {
    return allocate_or_exit("a method handle's stub", [&] { return generate_handle_primitive(method); });
  }
  if (method.is(acc::kAbstract)) return address_of(Stub::ThrowAbstractMethod);
  if (!method.is(acc::kNative)) return shared_entries.interpreter;
  if (is_method(method, KnownMethod::Continuation_enterSpecial)) return shared_entries.continuation_entry;
  method.extras().native_body = execution_client->body_of_native(method);
  return shared_entries.native;
}

// When memory is short a method stays in the interpreter, which needs none for code, cells or a profile.
bool may_compile(Method& method) {
  constexpr size_t kBytesForEachOfBytecode = 64;
  const size_t size = method.info->code_length * kBytesForEachOfBytecode;
  return !is_excluded_from_compiling(method) && metaspace::has_room_for(0) && system_has_last_room_for(size);
}

// Frames that are still interpreted move over at their next loop. An intrinsic stays the entry.
void leave_interpreter(Method& method, const Code& code) {
  method.countdown = 0;
  const void* expected = shared_entries.interpreter;
  method.entry.compare_exchange_strong(expected, code.start());
}

}  // namespace

std::optional<std::string> start_execution() {
  if (!code_cache::initialize()) return "Could not reserve enough space for code cache";
  // The baseline compiler's buffer is mapped now, while there is room.
  (void)CodeBuffer::Lease();
  if (shared_entries.interpreter != nullptr) return std::nullopt;  // The boot image has brought them.
  generate_stubs();
  generate_interpreter();
  return std::nullopt;
}

const void* choose_entry(Method& method) {
  method.countdown = first_countdown();
  const void* entry = ordinary_entry(method);
  if (const void* intrinsic = intrinsic_entry(method, entry)) entry = intrinsic;
  const void* expected = Method::first_call_entry;
  if (!method.entry.compare_exchange_strong(expected, entry)) return expected;
  if (flags.UseCompiler && method.info->code_length != 0 && may_compile(method)) {
    if (const Code* code = cached_baseline_code_of(method)) leave_interpreter(method, *code);
  }
  return method.entry;
}

const Code* compile_hot_method(Method& method) {
  const bool is_allowed = may_compile(method);
  const Code* code = is_allowed ? baseline_code_of(method) : nullptr;
  if (code == nullptr) {
    if (is_allowed) ask_for_room_in_code_cache();
    method.countdown = INT16_MAX;
    return nullptr;
  }
  leave_interpreter(method, *code);
  return code;
}

const void* compile_for_call(Method& method) {
  const MethodExtras* extras = method.extras_if_any.acquire();
  const Code* code = extras != nullptr ? extras->optimized.load() : nullptr;
  if (code == nullptr) code = compile_hot_method(method);
  return code != nullptr ? code->entry() : shared_entries.interpreter_uncounted;
}

}  // namespace ijen
