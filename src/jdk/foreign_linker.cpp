// The natives of the linker of java.lang.foreign. machine/c_stubs.h has the model.
#include "execution/foreign_signatures.h"
#include "jdk/builtins.h"
#include "jdk/upcalls.h"

namespace ijen {
namespace {

// The places say whether there is a buffer for the results, and one for errno.
Throws<int64_t> make_downcall_stub(Thread& thread, Handle<> method_type, Handle<> /*abi*/,
                                   Handle<ObjectArray> arguments, Handle<ObjectArray> results,
                                   bool /*needs_result_buffer*/, int32_t /*captured_state*/, bool needs_transition) {
  const CStub* stub = c_stub_for(foreign_signature(kind_of_downcall(needs_transition), method_type, 0,
                                                   places_of_storages(arguments), places_of_storages(results)));
  if (stub == nullptr) return raise_full_code_cache(thread, "downcall");
  return reinterpret_cast<int64_t>(stub->code);
}

// The stub is shared by all entry points of its signature, and stays.
bool release_downcall_stub(Thread& /*thread*/) { return true; }

Throws<int64_t> make_upcall_stub(Thread& thread, Handle<> handle, Handle<> /*abi*/, Handle<> registers) {
  return make_direct_upcall(thread, handle, known::CallRegs_argRegs.get(registers),
                            known::CallRegs_retRegs.get(registers));
}

constexpr BuiltinRow kForeignLinkerNatives[] = {
    builtin<KnownMethod::NativeEntryPoint_registerNatives, no_effect>,
    builtin<KnownMethod::NativeEntryPoint_makeDowncallStub, make_downcall_stub>,
    builtin<KnownMethod::NativeEntryPoint_freeDowncallStub0, release_downcall_stub>,
    builtin<KnownMethod::UpcallLinker_registerNatives, no_effect>,
    builtin<KnownMethod::UpcallLinker_makeUpcallStub, make_upcall_stub>,
    builtin<KnownMethod::UpcallStubs_registerNatives, no_effect>,
    builtin<KnownMethod::UpcallStubs_freeUpcallStub0, free_upcall>,
};

}  // namespace

BuiltinTable foreign_linker_natives() { return kForeignLinkerNatives; }

IJEN_EXPORT jboolean JVM_IsForeignLinkerSupported() { return JNI_TRUE; }

}  // namespace ijen
