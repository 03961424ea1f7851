// The natives of JDK 17's incubating linker.
//
// A call with one result and no arguments on the stack goes as it does on later JDKs. Any other goes through a
// *register buffer*, which has room for each register that C may take or give. Java code fills and reads that.
#include <algorithm>
#include <vector>

#include "base/bits.h"
#include "execution/foreign_signatures.h"
#include "jdk/builtins.h"
#include "jdk/upcalls.h"
#include "runtime/calls.h"

namespace ijen {
namespace {

struct BufferedRegister {
  CPlace place;
  int64_t offset;
};

struct RegisterBuffer {
  int64_t size;
  // The offsets of three words.
  int64_t function;
  int64_t stack_size;
  int64_t stack_address;
  std::vector<BufferedRegister> inputs;
  std::vector<BufferedRegister> outputs;
};

// There is an array of storages, and an offset, for each type of register.
std::vector<BufferedRegister> buffered_registers(Ref<ObjectArray> storages, Ref<LongArray> offsets) {
  std::vector<BufferedRegister> registers;
  for (int type = 0; type < storages->length(); ++type) {
    int64_t offset = offsets->data()[type];
    for (const std::optional<CPlace>& place : places_of_storages(storages->at(type).as<ObjectArray>())) {
      if (!place) continue;
      registers.push_back({*place, offset});
      offset += size_in_buffer(*place);
    }
  }
  return registers;
}

// The process has one calling convention, and so one layout.
constinit std::atomic<const RegisterBuffer*> register_buffer = nullptr;

const RegisterBuffer& learn_register_buffer(Ref<> abi, Ref<> layout) {
  static const auto* const kLayout =
      new RegisterBuffer{known::BufferLayout_size.get(layout),
                         known::BufferLayout_arguments_next_pc.get(layout),
                         known::BufferLayout_stack_args_bytes.get(layout),
                         known::BufferLayout_stack_args.get(layout),
                         buffered_registers(known::ABIDescriptor_inputStorage.get(abi),
                                            known::BufferLayout_input_type_offsets.get(layout)),
                         buffered_registers(known::ABIDescriptor_outputStorage.get(abi),
                                            known::BufferLayout_output_type_offsets.get(layout))};
  register_buffer = kLayout;
  return *kLayout;
}

// Its slots are the inputs, and then the address of the outputs, which lie in the buffer as a stub has its results.
CSignature buffered_signature(CStubKind kind, const RegisterBuffer& layout, uint16_t first_slot) {
  CSignature signature{kind};
  uint16_t slot = first_slot;
  for (const BufferedRegister& input : layout.inputs)
    signature.arguments.push_back({BasicType::Long, slot++, input.place});
  signature.arguments.push_back({BasicType::Long, slot, {CPlace::Kind::ResultBuffer}});
  for (const BufferedRegister& output : layout.outputs) signature.results.push_back(output.place);
  return signature;
}

int64_t generate_adapter(Thread& /*thread*/, Handle<> abi, Handle<> layout) {
  return reinterpret_cast<int64_t>(&learn_register_buffer(abi, layout));
}

Throws<> invoke_native(Thread& thread, int64_t adapter, int64_t buffer_address) {
  const auto& layout = *reinterpret_cast<const RegisterBuffer*>(adapter);
  auto* buffer = reinterpret_cast<uint8_t*>(buffer_address);
  CSignature signature = buffered_signature(CStubKind::FromSlots, layout, 0);
  std::vector<Value> slots;
  for (const BufferedRegister& input : layout.inputs) slots.push_back(load_unaligned<Value>(buffer + input.offset));
  slots.emplace_back(buffer_address + layout.outputs.front().offset);

  const auto* stack = load_unaligned<const uint8_t*>(buffer + layout.stack_address);
  const auto stack_size = load_unaligned<size_t>(buffer + layout.stack_size);
  for (size_t offset = 0; offset < stack_size; offset += sizeof(Value)) {
    const CPlace place{CPlace::Kind::Stack, static_cast<uint16_t>(offset)};
    signature.arguments.push_back({BasicType::Long, static_cast<uint16_t>(slots.size()), place});
    slots.push_back(load_unaligned<Value>(stack + offset));
  }
  std::ranges::reverse(slots);

  const CStub* stub = c_stub_for(signature);
  if (stub == nullptr) return raise_full_code_cache(thread, "downcall");
  const Stopped stopped(thread);
  stub->from_slots()(nullptr, nullptr, &slots.back(), load_unaligned<void*>(buffer + layout.function));
  return {};
}

// After the slots of buffered_signature() comes the address of the arguments on the stack.
Value run_buffered_upcall(Thread& thread, Method& invoke, Value* slots) {
  const RegisterBuffer& layout = *register_buffer;
  std::vector<uint8_t> buffer(layout.size);
  const Value* next = slots + kSlotsOfUpcallHandle;
  for (const BufferedRegister& input : layout.inputs) store_unaligned(&buffer[input.offset], *next++);
  auto* results = reinterpret_cast<uint8_t*>(next[0].bits());
  store_unaligned(&buffer[layout.stack_address], next[1]);

  HandleScope scope(thread);
  (void)call_java(thread, invoke, {scope.root(slots[0].ref()), reinterpret_cast<int64_t>(buffer.data())});
  for (const BufferedRegister& output : layout.outputs) {
    store_unaligned(results, load_unaligned<Value>(&buffer[output.offset]));
    results += size_in_buffer(output.place);
  }
  return {};
}

Throws<int64_t> allocate_buffered_upcall(Thread& thread, Handle<> handle, Handle<> abi, Handle<> layout) {
  CSignature signature =
      buffered_signature(CStubKind::Upcall, learn_register_buffer(abi, layout), kSlotsOfUpcallHandle);
  const auto last_slot = static_cast<uint16_t>(signature.arguments.back().slot + 1);
  signature.arguments.push_back({BasicType::Long, last_slot, {CPlace::Kind::StackArguments}});
  Method* invoke = TRY(known_method(thread, KnownMethod::ProgrammableUpcallHandler_invoke));
  return make_upcall(thread, handle, signature, *invoke, run_buffered_upcall);
}

Throws<int64_t> allocate_direct_upcall(Thread& thread, Handle<> handle, Handle<> /*abi*/, Handle<> registers) {
  return make_direct_upcall(thread, handle, known::IncubatingCallRegs_argRegs.get(registers),
                            known::IncubatingCallRegs_retRegs.get(registers));
}

bool supports_direct_upcalls(Thread& /*thread*/) { return true; }
int64_t number_of_storage(Thread& /*thread*/, int32_t type, int32_t index) { return encode_storage(type, index); }

constexpr BuiltinRow kIncubatorNatives[] = {
    builtin<KnownMethod::IncubatingEntryPoint_registerNatives, no_effect>,
    builtin<KnownMethod::IncubatingEntryPoint_vmStorageToVMReg, number_of_storage>,
    builtin<KnownMethod::ProgrammableInvoker_registerNatives, no_effect>,
    builtin<KnownMethod::ProgrammableInvoker_generateAdapter, generate_adapter>,
    builtin<KnownMethod::ProgrammableInvoker_invokeNative, invoke_native>,
    builtin<KnownMethod::ProgrammableUpcallHandler_registerNatives, no_effect>,
    builtin<KnownMethod::ProgrammableUpcallHandler_supportsOptimizedUpcalls, supports_direct_upcalls>,
    builtin<KnownMethod::ProgrammableUpcallHandler_allocateUpcallStub, allocate_buffered_upcall>,
    builtin<KnownMethod::ProgrammableUpcallHandler_allocateOptimizedUpcallStub, allocate_direct_upcall>,
};

}  // namespace

BuiltinTable incubator_natives() { return kIncubatorNatives; }

}  // namespace ijen
