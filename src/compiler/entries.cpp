#include "compiler/entries.h"

#include <algorithm>

#include "base/fatal.h"
#include "base/flags.h"
#include "base/spare_memory.h"
#include "code/code_cache.h"
#include "compiler/baseline/baseline.h"
#include "compiler/compile_commands.h"
#include "compiler/intrinsics.h"
#include "compiler/stubs.h"
#include "compiler/tiering/compiler_thread.h"
#include "compiler/tiering/optimized_code.h"
#include "compiler/x64/assembler.h"
#include "runtime/loading/overriding.h"

namespace ijen {
namespace {

NativeBody (*native_body_finder)(Method&) = nullptr;

int16_t first_countdown() {
  return flags.UseInterpreter ? static_cast<int16_t>(std::min<int>(flags.BaselineThreshold, INT16_MAX)) : 0;
}

const void* ordinary_entry(Method& method) {
  if (method.primitive != HandlePrimitive::None) {
    return allocate_or_exit("a method handle's stub", [&] { return generate_handle_primitive(method); });
  }
  if (method.is(acc::kAbstract)) return address_of(Stub::ThrowAbstractMethod);
  if (!method.is(acc::kNative)) return shared_entries.interpreter;
  method.extras().native_body = native_body_finder(method);
  return shared_entries.native;
}

// Code takes memory, with its cells and its profile, and the interpreter takes none.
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

std::optional<std::string> start_execution(NativeBody (*find_native_body)(Method&)) {
  if (!code_cache::initialize()) return "Could not reserve enough space for code cache";
  // The baseline compiler's buffer is mapped now, while there is room.
  (void)x64::Assembler::Lease();
  native_body_finder = find_native_body;
  when_assumed_final_is_overridden = invalidate_code_that_assumed_final;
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

void withdraw_entry(Method& method, const void* entry) {
  const Code* baseline = method.extras().baseline;
  if (baseline == nullptr) method.countdown = first_countdown();
  method.entry.compare_exchange_strong(entry, baseline != nullptr ? baseline->start() : shared_entries.interpreter);
}

const void* compile_for_call(Method& method) {
  const MethodExtras* extras = method.extras_if_any.acquire();
  const Code* code = extras != nullptr ? extras->optimized.load() : nullptr;
  if (code == nullptr) code = compile_hot_method(method);
  return code != nullptr ? code->entry() : shared_entries.interpreter_uncounted;
}

}  // namespace ijen
