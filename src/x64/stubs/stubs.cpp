// Writes each stub, and installs it in the code cache.
#include "machine/stubs.h"

#include "base/fatal.h"
#include "base/imaged.h"
#include "execution/slow_paths.h"
#include "x64/assembler/vm_addresses.h"
#include "x64/stubs/generators.h"

namespace ijen {
namespace {

const uint8_t* make_stub(x64::Assembler& as, std::string_view name, FunctionRef<void(x64::Assembler&)> write,
                         CodeKind kind = CodeKind::Stub) {
  write(as);
  const uint8_t* start = as.install_stub(name, kind);
  require(start != nullptr, "the code cache has no room for the stubs");
  return start;
}

const uint8_t* make_slow_path(x64::Assembler& as, std::string_view name, SlowPath function, const uint8_t* caller) {
  return make_stub(as, name, [&](x64::Assembler& /*as*/) {
    x64::load_vm_address(as, x64::rcx, function);
    as.jmp(x64::word_holding(caller));
  });
}

// Primitives of one kind share a stub if their last argument, which names the target, is in the same slot.
const void*& stub_for_primitive(const Method& method) {
  struct Stubs {
    using BySlots = const void * [UINT8_MAX + 1];
    const void* invoke_basic;
    BySlots to_virtual, to_static, to_special, to_interface, to_native;
  };
  IMAGED static Stubs stubs = {};
  const int slots = method.info->argument_slots;
  switch (method.primitive) {
    case HandlePrimitive::LinkToVirtual: return stubs.to_virtual[slots];
    case HandlePrimitive::LinkToStatic: return stubs.to_static[slots];
    case HandlePrimitive::LinkToSpecial: return stubs.to_special[slots];
    case HandlePrimitive::LinkToInterface: return stubs.to_interface[slots];
    case HandlePrimitive::LinkToNative: return stubs.to_native[slots];
    default: return stubs.invoke_basic;
  }
}

}  // namespace

void generate_stubs() {
  const x64::Assembler::Lease lease;
  x64::Assembler& as = *lease;
  auto make = [&](std::string_view name, void (*write)(x64::Assembler&), CodeKind kind = CodeKind::Stub) {
    return make_stub(as, name, write, kind);
  };
  const uint8_t* caller = make("stub: slow path", x64::call_slow_path);
  const void** table = Thread::stub_table;
#define SLOW_PATH(id, function) *table++ = make_slow_path(as, "stub: " #id, slow_path::function, caller);
#define STUB(id, generator) *table++ = make("stub: " #id, x64::generator);
#include "machine/stubs.def"
#undef SLOW_PATH
#undef STUB

  Method::first_call_entry = make("stub: first call", x64::first_call);
  shared_entries.native = make("stub: native method", x64::native_entry, CodeKind::NativeEntry);
  shared_entries.call_from_cpp = make("stub: call from C++", x64::call_from_cpp, CodeKind::CallStub);

  const x64::ContinuationReturns returns = x64::continuation_entry(as);
  const uint8_t* entry = make(
      "stub: continuation", [](x64::Assembler& /*as*/) {}, CodeKind::ContinuationEntry);
  shared_entries.continuation_entry = entry;
  shared_entries.continuation_end = entry + returns.end;
  shared_entries.thaw_barrier = entry + returns.barrier;
}

const void* generate_forwarding() {
  const x64::Assembler::Lease lease;
  x64::forward_to_successor(*lease);
  return (*lease).install_stub("stub: superseded method");
}

const void* generate_handle_primitive(const Method& method) {
  const x64::Assembler::Lease lease;
  const void*& stub = stub_for_primitive(method);
  if (stub == nullptr) {
    x64::handle_primitive(*lease, method.primitive, method.info->argument_slots);
    stub = (*lease).install_stub("stub: method handle");
  }
  return stub;
}

}  // namespace ijen
