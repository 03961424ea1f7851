// The instructions that pass values into and out of methods. machine/registers.h has the convention: all arguments and
// results travel in general registers, and a callee keeps no register.
#include <algorithm>

#include "code/frame_layout.h"
#include "object/known.h"
#include "x64/assembler/sequences.h"
#include "x64/backend/emitter.h"
#include "x64/backend/selections.h"

namespace ijen::x64 {
namespace {

// An Int or a Ref may arrive with anything above it.
bool must_clear_upper_half(const Selector& s, const Node& node) {
  return (node.type == Type::Int || node.type == Type::Ref) && s.facts().needs_zeros_above(node);
}

void select_load_from(Selector& s, const Node& node, const RegExp& place) {
  const Virtual to = s.define(&node);
  s.emit([=](Assembler& as) { load_register(as, to.kind(), to.reg(), ptr[place]); });
}

void select_extra_argument(Selector& s, const Node* argument, int slot) {
  if (const std::optional<int32_t> constant = immediate(argument))
    return s.emit([=](Assembler& as) { as.mov(qword[extra_argument(slot)], *constant); });
  const Virtual value = s.use(argument);
  s.emit([=](Assembler& as) {
    const Kind whole = bank_of(value.kind()) == mir::Bank::General ? Kind::Int64 : Kind::Double;
    store_register(as, whole, qword[extra_argument(slot)], register_at(value.place(), whole));
  });
}

// Into rbx. Only the arguments are in registers.
void find_callee(Assembler& as, Emitter& out, const Node& call) {
  const Method& method = *call.method;
  if (call.dispatch == ir::Dispatch::Direct) return move_address(as, ebx, method);

  const Label found = as.new_label();
  // A call reads only the entry from a Method, so the thread's own pointer to the stub can stand in for one.
  const Label not_in_tables = out.defer([&as, &method, found] {
    static_assert(offsetof(Method, entry) == 0);
    move_address(as, eax, method);
    as.lea(rbx, as.stub_address(Stub::SelectAndCall));
    as.jump(found);
  });
  auto load_or_give_up = [&](const RegExp& place) {
    as.mov(ebx, dword[place]);
    as.test(ebx, ebx);
    as.jump_if(Condition::Equal, not_in_tables);
  };
  const int offset = method.dispatch_index * static_cast<int>(sizeof(Meta<Method>));
  as.mov(eax, dword[as.start_of(kArguments[0], rax) + Object::kClassOffset]);
  if (call.dispatch == ir::Dispatch::Virtual) {
    load_or_give_up(rax + sizeof(Class) + offset);
  } else {
    // The jump's target waits for this. If the first entry is the one, that need not wait for the hash.
    const Label has_entry = as.new_near_label();
    as.mov(ebx, dword[rax + offsetof(Class, secondary_table) + offsetof(SecondaryTable, entries)]);
    compare_address(as, dword[rbx + offsetof(Secondary, type)], *method.holder);
    as.jump_if(Condition::Equal, has_entry);
    find_secondary(as, rax, rbx, *method.holder, out.deferrer());
    as.jump_if(Condition::NotEqual, not_in_tables);
    as.bind(has_entry);
    load_or_give_up(rbx + offsetof(Secondary, itable));
    load_or_give_up(rbx + offset);
  }
  as.bind(found);
}

void write_call(Assembler& as, Emitter& out, const Node& call) {
  const bool is_downcall =
      call.method->primitive == HandlePrimitive::LinkToNative && loaded_class(KnownClass::NativeEntryPoint) != nullptr;
  if (is_downcall) {
    // Straight to the stub. Its address is read from the entry point, since it is another in each run.
    constexpr int kCallSize = 7;
    load_last_argument(as, call.method->info->argument_slots);
    const Address stub = downcall_stub_of(as, rax);
    as.make_room_for_jump(kCallSize);
    return as.call(stub);
  }
  constexpr int kCallSize = 2;
  find_callee(as, out, call);
  as.make_room_for_jump(kCallSize);
  as.call(qword[rbx + offsetof(Method, entry)]);
}

}  // namespace

// The parameters come first in the entry block and in order, so nothing takes a register before its argument is read.
void select_parameter(Selector& s, const Node& node) {
  if (!s.is_needed(node)) return;
  if (node.value >= Thread::kRegisterArguments)
    return select_load_from(s, node, extra_argument(static_cast<int>(node.value)));
  const Reg64 argument = kArguments[node.value];
  if (is_floating(node.type)) {
    const Virtual to = s.define(&node);
    return s.emit([=](Assembler& as) { copy_register(as, to.kind(), to.reg(), argument); });
  }
  s.define_in(&node, argument);
  s.emit([=, clears = must_clear_upper_half(s, node)](Assembler& as) {
    if (clears) as.mov(argument.cvt32(), argument.cvt32());
  });
}

void select_osr_local(Selector& s, const Node& node) {
  select_load_from(s, node, rbp + frame::slot_offset(FrameSlot{node.value}));
}

void select_call(Selector& s, const Node& node) {
  const int count = static_cast<int>(node.inputs.size());
  for (int slot = Thread::kRegisterArguments; slot < count; ++slot) {
    if (node[slot]->type != Type::Void) select_extra_argument(s, node[slot], slot);
  }
  for (int slot = 0; slot < std::min<int>(count, Thread::kRegisterArguments); ++slot) {
    if (node[slot]->type != Type::Void) s.use_in(node[slot], kArguments[slot]);
  }
  const bool has_result = s.is_needed(node);
  const bool gives_floating = has_result && is_floating(node.type);
  const Selector::ValueName result = gives_floating ? Selector::ValueName(s.new_value(Kind::Int64)) : &node;
  if (has_result) s.define_in(result, rax);
  const mir::Site* site = s.add_site(mir::Site::Form::Call, &node);
  s.emit([=, &node, clears = must_clear_upper_half(s, node)](Assembler& as, Emitter& out) {
    write_call(as, out, node);
    const ir::Block& block = *node.block;
    const bool is_caught = block.last().is(Op::Catch) && block.nodes.end()[-2] == &node;
    out.note_return(*site, is_caught ? block.successors[1] : nullptr);
    if (clears) as.mov(eax, eax);
  });
  if (!gives_floating) return;
  const Virtual bits = s.use(result);
  const Virtual to = s.define(&node);
  s.emit([=](Assembler& as) { copy_register(as, to.kind(), to.reg(), bits.reg()); });
}

void select_caught(Selector& s, const Node& node) {
  s.define_in(&node, rax);
  s.emit([](Assembler& as) { as.mov(eax, eax); });
}

void select_return(Selector& s, const Node& node) {
  if (!node.inputs.empty()) s.use_in(node[0], rax);
  s.lose_vectors();
  s.emit([](Assembler& /*as*/, Emitter& out) { out.write_return(); });
}

}  // namespace ijen::x64
