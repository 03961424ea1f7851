// The natives behind the incubating APIs for foreign memory, foreign functions and vectors.
#include "execution/sites.h"
#include "jdk/builtins.h"
#include "runtime/exceptions.h"
#include "thread/safepoint.h"
#include "thread/stack_walk.h"

namespace ijen {
namespace {

// A @Scoped method has checked its scope and is about to access the memory, so it is among the newest frames.
bool is_using_scope(const Thread& thread, Ref<> scope) {
  constexpr int kDeepestAccess = 10;
  bool found = false;
  JavaFrame frame(thread.anchor);
  for (int depth = 0; frame && depth < kDeepestAccess; ++depth, frame = frame.caller()) {
    if (frame.method().has_hint(hint::kScoped))
      frame.visit_references([&](StoredRef& held) { found |= held == scope; });
  }
  return found;
}

// The scope is marked as closing already, so a thread that is not using it now cannot begin to. Optimized code may
// have checked it once for a whole loop, though.
bool close_scope(Thread& thread, Handle<> /*access*/, Handle<> scope) {
  bool in_use = false;
  at_safepoint(thread, [&](std::span<Thread* const> threads) {
    for (Thread* other : threads) {
      in_use = in_use || is_using_scope(*other, scope);
      if (const JavaFrame newest(other->anchor); newest.optimized_site() != nullptr) deoptimize_newest_frame(*other);
    }
  });
  return !in_use;
}

// No vector registers: the Vector API then uses its smallest shape, and its code in Java.
int32_t max_lane_count(Thread& /*thread*/) { return -1; }

Value lacks_foreign_linker(Thread& thread, Method& method, Value* /*arguments*/) {
  (void)raise(thread, JavaError::UnsupportedOperation, "Ijen has no foreign linker: {}.{}", method.holder->java_name(),
              method.name().text());
  return {};
}

constexpr const char* kScopedAccess = "jdk/internal/misc/ScopedMemoryAccess";
constexpr const char* kVectors = "jdk/internal/vm/vector/VectorSupport";
constexpr const char* kEntryPoint = "jdk/internal/invoke/NativeEntryPoint";
constexpr const char* kInvoker = "jdk/internal/foreign/abi/ProgrammableInvoker";
constexpr const char* kUpcalls = "jdk/internal/foreign/abi/ProgrammableUpcallHandler";
constexpr const char* kUpcallStubs = "jdk/internal/foreign/abi/UpcallStubs";

constexpr BuiltinRow kIncubatorNatives[] = {
    {kScopedAccess, "registerNatives", nullptr, no_effect},
    {kScopedAccess, "closeScope0", nullptr, builtin<close_scope>},
    {kVectors, "registerNatives", nullptr, no_effect},
    {kVectors, "getMaxLaneCount", nullptr, builtin<max_lane_count>},
    {kEntryPoint, "registerNatives", nullptr, no_effect},
    {kEntryPoint, "vmStorageToVMReg", nullptr, lacks_foreign_linker},
    {kInvoker, "registerNatives", nullptr, no_effect},
    {kInvoker, "generateAdapter", nullptr, lacks_foreign_linker},
    {kInvoker, "invokeNative", nullptr, lacks_foreign_linker},
    {kUpcalls, "registerNatives", nullptr, no_effect},
    {kUpcalls, "supportsOptimizedUpcalls", nullptr, no_effect},
    {kUpcalls, "allocateUpcallStub", nullptr, lacks_foreign_linker},
    {kUpcalls, "allocateOptimizedUpcallStub", nullptr, lacks_foreign_linker},
    {kUpcallStubs, "registerNatives", nullptr, no_effect},
    {kUpcallStubs, "freeUpcallStub0", nullptr, lacks_foreign_linker},
};

}  // namespace

BuiltinTable incubator_natives() { return kIncubatorNatives; }

}  // namespace ijen
