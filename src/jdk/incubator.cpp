// The natives behind the incubating APIs for foreign memory and foreign functions.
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

Value lacks_foreign_linker(Thread& thread, Method& method, Value* /*arguments*/) {
  (void)raise(thread, JavaError::UnsupportedOperation, "Ijen has no foreign linker: {}.{}", method.holder->java_name(),
              method.name().text());
  return {};
}

constexpr BuiltinRow kIncubatorNatives[] = {
    builtin<KnownMethod::ScopedMemoryAccess_registerNatives, no_effect>,
    builtin<KnownMethod::ScopedMemoryAccess_closeScope0, close_scope>,
    builtin<KnownMethod::NativeEntryPoint_registerNatives, no_effect>,
    builtin<KnownMethod::NativeEntryPoint_vmStorageToVMReg, lacks_foreign_linker>,
    builtin<KnownMethod::ProgrammableInvoker_registerNatives, no_effect>,
    builtin<KnownMethod::ProgrammableInvoker_generateAdapter, lacks_foreign_linker>,
    builtin<KnownMethod::ProgrammableInvoker_invokeNative, lacks_foreign_linker>,
    builtin<KnownMethod::ProgrammableUpcallHandler_registerNatives, no_effect>,
    builtin<KnownMethod::ProgrammableUpcallHandler_supportsOptimizedUpcalls, no_effect>,
    builtin<KnownMethod::ProgrammableUpcallHandler_allocateUpcallStub, lacks_foreign_linker>,
    builtin<KnownMethod::ProgrammableUpcallHandler_allocateOptimizedUpcallStub, lacks_foreign_linker>,
    builtin<KnownMethod::UpcallStubs_registerNatives, no_effect>,
    builtin<KnownMethod::UpcallStubs_freeUpcallStub0, lacks_foreign_linker>,
};

}  // namespace

BuiltinTable incubator_natives() { return kIncubatorNatives; }

}  // namespace ijen
