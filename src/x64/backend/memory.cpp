// The instructions for loads, stores and copies.
//
// The collector's barriers are not in the graph. They become instructions of their own here, beside the access.
#include <algorithm>

#include "base/flags.h"
#include "object/barrier.h"
#include "optimizer/passes/target.h"
#include "x64/assembler/sequences.h"
#include "x64/backend/emitter.h"
#include "x64/backend/selections.h"

namespace ijen {
namespace x64 {
namespace {

bool needs_barriers(const Selector& s, const Node& access) {
  return access.memory_type == BasicType::Reference && !s.facts().is_to_fresh_object(access);
}

void select_barrier_before_write(Selector& s, const Node& access) {
  if (!barrier::uses_satb || !needs_barriers(s, access)) return;
  const Memory place = s.address_of(access);
  s.lose_vectors();
  s.emit([=](Assembler& as, Emitter& out) { before_reference_write(as, place.get(), out.deferrer()); });
}

void select_barrier_after_write(Selector& s, const Node& access) {
  if (!needs_barriers(s, access) || access.inputs.back()->is_constant(0)) return;
  const Memory place = s.address_of(access);
  // As a result that nothing uses, it may take over a register of the address.
  const Virtual card = s.define(s.new_value(Kind::Int64));
  const bool is_from_reference = access.addressing == ir::Addressing::Field && !has_wide_references();
  const CardMark mark = flags.UseCondCardMark ? CardMark::UnlessDirty : CardMark::Always;
  s.emit([=](Assembler& as) {
    if (is_from_reference) return after_field_write(as, place.index->reg(), place.offset, card.r64(), mark);
    after_reference_write(as, place.get(), card.r64(), mark);
  });
}

void select_barrier_before_read(Selector& s, const Node& load) {
  if (!barrier::uses_load_barrier || !(load.may_be_weak || load.peeks_at_weak)) return;
  const Memory place = s.address_of(load);
  s.lose_vectors();
  s.emit([=](Assembler& as, Emitter& out) { before_weak_read(as, place.get(), out.deferrer()); });
}

void select_barrier_before_exchange(Selector& s, const Node& access) {
  if (!has_load_barrier(access)) return;
  const Memory place = s.address_of(access);
  s.lose_vectors();
  s.emit([=](Assembler& as, Emitter& out) { before_reference_exchange(as, place.get(), out.deferrer()); });
}

void select_barrier_after_read(Selector& s, const Node& load) {
  if (!barrier::uses_satb || !load.may_be_weak) return;
  const Virtual value = s.use(&load);
  s.lose_vectors();
  s.emit([=](Assembler& as, Emitter& out) { after_weak_read(as, value.reg(), out.deferrer()); });
}

Xbyak::AddressFrame size_of_access(const Node& access) {
  return Xbyak::AddressFrame(8 * static_cast<int>(size_in_bytes(access.memory_type)));
}

// The bits that a store of a constant writes, with their sign, if an instruction can hold them.
std::optional<int32_t> stored_immediate(const Node& store) {
  const Node* value = store.inputs.back();
  if (!value->is_constant() || value->is_class || value->value != static_cast<int32_t>(value->value))
    return std::nullopt;
  const int unused_bits = 64 - 8 * static_cast<int>(size_in_bytes(store.memory_type));
  return value->value << unused_bits >> unused_bits;
}

// A store drops the high bits anyway.
const Node* stored_value(const Node& store) {
  const Node* value = store.inputs.back();
  const bool is_cut_down =
      value->is(Op::Narrow) && size_in_bytes(value->memory_type) >= size_in_bytes(store.memory_type);
  return is_cut_down ? value->input(0) : value;
}

bool has_same_address(const Node& a, const Node& b) {
  return a.addressing == b.addressing && a.value == b.value && a.memory_type == b.memory_type &&
         std::ranges::equal(a.address(), b.address());
}

// For a store such as `a[i] += x`, gives which input of the operation is the load.
std::optional<int> match_update(const Selector& s, const Node& store) {
  const Node* operation = store.inputs.back();
  const bool works_in_memory = operation->is(Op::Add) || operation->is(Op::Sub) || operation->is(Op::And) ||
                               operation->is(Op::Or) || operation->is(Op::Xor);
  if (!works_in_memory || is_floating(operation->type) || !s.can_cover(operation) || store.state != nullptr)
    return std::nullopt;
  if (8 * static_cast<int>(size_in_bytes(store.memory_type)) != bits_in(operation->type)) return std::nullopt;
  for (int side = 0; side < (is_commutative(operation->op) ? 2 : 1); ++side) {
    const Node* load = operation->input(side);
    if (s.can_cover_load(load) && has_same_address(*load, store)) return side;
  }
  return std::nullopt;
}

void select_update(Selector& s, const Node& store, int side_of_load) {
  const Node& operation = *store.inputs.back();
  const Node* operand = operation[1 - side_of_load];
  const std::optional<int32_t> constant = immediate(operand);
  const std::optional<Virtual> value = constant ? std::nullopt : std::optional(s.use(operand));
  const Memory place = s.address_of(store);
  const mir::Site* fault = s.cover_load(operation[side_of_load]);
  s.emit([=, &store, op = operation.op](Assembler& as, Emitter& out) {
    const Address updated = size_of_access(store)[place.get()];
    out.may_fault(fault);
    if (constant) return write_integer_operation(as, op, updated, *constant);
    write_integer_operation(as, op, updated, value->reg());
  });
}

void select_plain_store(Selector& s, const Node& store) {
  const std::optional<int32_t> constant = stored_immediate(store);
  const std::optional<Virtual> value = constant ? std::nullopt : std::optional(s.use(stored_value(store)));
  const Memory place = s.address_of(store);
  const mir::Site* fault = s.add_site_if_faults(store);
  s.emit([=, &store](Assembler& as, Emitter& out) {
    out.may_fault(fault);
    if (constant) return as.mov(size_of_access(store)[place.get()], *constant);
    // As an int, a reference gets no barrier here.
    const BasicType type = store.memory_type == BasicType::Reference ? BasicType::Int : store.memory_type;
    store_value(as, type, place.get(), value->reg());
  });
}

void select_compare_exchange(Selector& s, const Node& node) {
  const Memory place = s.address_of(node);
  s.use_in(node.inputs.end()[-2], rax);
  const Virtual value = s.use(node.inputs.back());
  s.define_in(&node, rax);
  const mir::Site* fault = s.add_site_if_faults(node);
  s.emit([=](Assembler& as, Emitter& out) {
    out.may_fault(fault);
    as.lock();
    as.cmpxchg(ptr[place.get()], value.reg());
  });
}

void select_exchange(Selector& s, const Node& node) {
  const Memory place = s.address_of(node);
  const Source value = s.anywhere(node.inputs.back());
  const Virtual to = s.define_apart(&node);
  const mir::Site* fault = s.add_site_if_faults(node);
  s.emit([=, adds = node.is(Op::FetchAdd)](Assembler& as, Emitter& out) {
    copy_value(as, to, value);
    out.may_fault(fault);
    if (!adds) return as.xchg(ptr[place.get()], to.reg());
    as.lock();
    as.xadd(ptr[place.get()], to.reg());
  });
}

ValueId select_element_address(Selector& s, const Node* array, const Node* index, BasicType type) {
  const ValueId address = s.new_value(Kind::Int64);
  const Virtual object = s.use(array);
  const std::optional<Virtual> place = index->is_constant(0) ? std::nullopt : std::optional(s.use_late(index));
  const Virtual to = s.define(address);
  s.emit([=](Assembler& as) {
    const RegExp first = as.start_of(object.reg(), to.reg()) + Array::data_offset(type);
    const auto size = static_cast<int>(size_in_bytes(type));
    if (place && size == 1) return as.lea(to.r64(), ptr[place->r64() + first]);
    as.lea(to.r64(), ptr[first]);
    if (place) as.lea(to.r64(), ptr[to.r64() + place->r64() * size]);
  });
  return address;
}

constexpr int64_t kLongestInlineCopy = 16;

// It reads both ends, which may meet, before it writes either. So the two ranges may overlap.
void select_short_copy(Selector& s, ValueId source, ValueId target, int64_t size) {
  const auto piece = static_cast<int>(std::bit_floor(std::min<uint64_t>(size, sizeof(uint64_t))));
  const auto last = static_cast<int>(size - piece);
  const Virtual from = s.use_late(source);
  const Virtual to = s.use_late(target);
  const Virtual head = s.temporary(Kind::Int64);
  const Virtual tail = s.temporary(Kind::Int64);
  s.emit([=](Assembler& as) {
    const BasicType types[] = {BasicType::Byte, BasicType::Char, BasicType::Int, BasicType::Long};
    const BasicType type = types[std::countr_zero(static_cast<unsigned>(piece))];
    auto sized = [&](const Virtual& value) { return type == BasicType::Long ? Reg(value.r64()) : Reg(value.r32()); };
    load_value(as, type, sized(head), from.r64());
    if (last != 0) load_value(as, type, sized(tail), from.r64() + last);
    store_value(as, type, to.r64(), sized(head));
    if (last != 0) store_value(as, type, to.r64() + last, sized(tail));
  });
}

}  // namespace

void select_address(Selector& s, const Node& node) {
  const Source object = s.anywhere(node[0]);
  const Virtual to = s.define(&node);
  s.emit([=](Assembler& as) {
    const std::optional<Reg> in_register = object.reg();
    if (in_register && !object.is_in(to) && !has_wide_references())
      return as.lea(to.r64(), ptr[as.start_of(*in_register, to.reg())]);
    if (!object.is_in(to)) as.mov(to.r32(), object.get());
    as.shl(to.r64(), ref_shift());
  });
}

// Roots of the thread and mirrors are never originals.
bool has_load_barrier(const Node& access) {
  return barrier::uses_load_barrier && access.memory_type == BasicType::Reference &&
         access.addressing != ir::Addressing::Thread && access.addressing != ir::Addressing::Metadata;
}

void select_load(Selector& s, const Node& node) {
  select_barrier_before_read(s, node);
  const Memory place = s.address_of(node);
  const Virtual to = s.define(&node);
  const mir::Site* fault = s.add_site_if_faults(node);
  // The load barrier is part of the instruction, since it may change the result.
  const bool has_barrier = has_load_barrier(node);
  if (has_barrier) s.lose_vectors();
  s.emit([=, type = node.memory_type](Assembler& as, Emitter& out) {
    out.may_fault(fault);
    load_value(as, type, to.reg(), place.get());
    if (has_barrier) after_reference_read(as, to.reg(), out.deferrer());
  });
  select_barrier_after_read(s, node);
}

void select_store(Selector& s, const Node& node) {
  select_barrier_before_write(s, node);
  if (const std::optional<int> side_of_load = match_update(s, node)) {
    select_update(s, node, *side_of_load);
  } else {
    select_plain_store(s, node);
  }
  select_barrier_after_write(s, node);
  select_fence_after(s, node);
}

// The processor reorders only a store and a later load, so every weaker order comes for free. An atomic update is a
// full fence by itself.
void select_fence_after(Selector& s, const Node& node) {
  if (node.order == MemoryOrder::SequentiallyConsistent && !s.facts().needs_no_fence(node))
    s.emit([](Assembler& as) { full_fence(as); });
}

void select_atomic_update(Selector& s, const Node& node) {
  select_barrier_before_write(s, node);
  select_barrier_before_exchange(s, node);
  if (node.is(Op::CompareExchange)) {
    select_compare_exchange(s, node);
  } else {
    select_exchange(s, node);
  }
  select_barrier_after_write(s, node);
}

void select_copy(Selector& s, const Node& node) {
  const BasicType type = node.memory_type;
  const ValueId from = select_element_address(s, node[0], node[1], type);
  const ValueId to = select_element_address(s, node[2], node[3], type);
  const int64_t size = node[4]->is_constant() ? node[4]->value << size_shift(type) : 0;
  if (type != BasicType::Reference && size > 0 && size <= kLongestInlineCopy)
    return select_short_copy(s, from, to, size);
  s.use_in(from, rcx);
  s.use_in(to, rax);
  s.use_in(node[4], rdx);
  s.lose_vectors();
  s.need_frame();
  s.emit([=](Assembler& as) {
    if (size_shift(type) != 0) as.shl(rdx, size_shift(type));
    as.call_stub(type == BasicType::Reference ? Stub::CopyReferences : Stub::CopyPrimitives);
  });
}

}  // namespace x64

bool ir::target_keeps_stores_in_order() { return true; }

}  // namespace ijen
