#include "verify/slot_state.h"

#include "classfile/descriptor.h"
#include "verify/slot_effect.h"

namespace ijen {

bool SlotSet::add(const SlotSet& other) {
  // The slots of `other` that are not here yet.
  return add_except(other, *this);
}

bool SlotSet::add_except(const SlotSet& other, const SlotSet& excluded) {
  uint64_t gained = 0;
  for (size_t i = 0; i < size_; ++i) {
    const uint64_t fresh = other.words()[i] & ~excluded.words()[i] & ~words()[i];
    gained |= fresh;
    words()[i] |= fresh;
  }
  return gained != 0;
}

bool merge_return_addresses(HeldReturnAddresses& target, const HeldReturnAddresses& other) {
  bool changed = false;
  for (auto address = target.begin(); address != target.end();) {
    const auto twin = std::find_if(other.begin(), other.end(), [&](const HeldReturnAddress& candidate) {
      return candidate.slot == address->slot && candidate.subroutine == address->subroutine;
    });
    if (twin == other.end()) {
      address = target.erase(address);
      changed = true;
    } else {
      changed |= address->changed.add(twin->changed);
      ++address;
    }
  }
  return changed;
}

SlotState::SlotState(const MethodInfo& method, std::span<const uint64_t> references, int stack_depth)
    : local_count_(method.max_locals),
      slot_count_(method.max_locals + method.max_stack),
      top_(method.max_locals + stack_depth),
      references_(slot_count_) {
  std::copy(references.begin(), references.end(), references_.words().begin());
}

SlotState SlotState::at_entry(const ClassFile& file, const MethodInfo& method) {
  SlotState state(method, {}, 0);
  int local = 0;
  if ((method.flags & acc::kStatic) == 0) state.references_.set(local++, true);
  for (const std::string_view parameter : Parameters(file.utf8(method.descriptor).text())) {
    const BasicType type = basic_type_of(parameter[0]);
    state.references_.set(local, type == BasicType::Reference);
    local += slot_count(type);
  }
  return state;
}

const HeldReturnAddress* SlotState::return_address_in(int slot) const {
  for (const HeldReturnAddress& address : return_addresses_) {
    if (address.slot == slot) return &address;
  }
  return nullptr;
}

inline void SlotState::overwrite(int slot) {
  references_.set(slot, false);
  if (return_addresses_.empty()) [[likely]]
    return;
  std::erase_if(return_addresses_, [&](const HeldReturnAddress& address) { return address.slot == slot; });
  for (HeldReturnAddress& address : return_addresses_) address.changed.set(slot, true);
}

inline void SlotState::pop(int count) {
  for (; count > 0 && top_ > local_count_; --count) overwrite(--top_);
}

inline void SlotState::push(bool is_reference) {
  if (top_ < slot_count_) references_.set(top_++, is_reference);
}

bool SlotState::store(int local, int width, bool copies_kind) {
  if (local + width > local_count_ || stack_depth() < width) {
    pop(width);
    return false;
  }
  const bool was_reference = references_.contains(local) || references_.contains(local + width - 1);
  const bool is_reference = copies_kind && references_.contains(top_ - 1);
  const bool had_addresses = !return_addresses_.empty();
  for (int i = 0; i < width; ++i) overwrite(local + i);
  references_.set(local, is_reference);
  for (HeldReturnAddress& address : return_addresses_) {
    if (copies_kind && address.slot == top_ - 1) address.slot = local;
  }
  pop(width);
  return had_addresses || (was_reference && !is_reference);
}

void SlotState::shuffle(Op op) {
  const auto [pops, result] = shuffle_of(op);
  const int base = top_ - pops;
  if (base < local_count_ || base + std::ssize(result) > slot_count_) return;

  bool was_reference[SlotShuffle::kMaxPops] = {};
  for (int i = 0; i < pops; ++i) was_reference[i] = references_.contains(base + i);
  HeldReturnAddresses moved;
  for (const HeldReturnAddress& address : return_addresses_) {
    for (int i = 0; i < std::ssize(result); ++i) {
      if (base + (result[i] - '0') != address.slot) continue;
      moved.push_back({base + i, address.subroutine, address.changed});
      for (int slot = base; slot < top_; ++slot) moved.back().changed.set(slot, true);
    }
  }
  pop(pops);
  for (const char source : result) push(was_reference[source - '0']);
  for (HeldReturnAddress& address : moved) return_addresses_.push_back(std::move(address));
}

bool SlotState::execute(const ClassFile& file, Instruction instruction) {
  const Op op = instruction.op();
  if (is_shuffle(op)) {
    shuffle(op);
    return false;
  }
  const SlotEffect effect = slot_effect(file, instruction);
  if (is_local_store(op))
    return store(instruction.local(), effect.pops, op == Op::astore || is_between(op, Op::astore_0, Op::astore_3));
  if (is_jsr(op) && top_ < slot_count_) {
    return_addresses_.push_back({top_, instruction.branch_target(), SlotSet(slot_count_)});
  }
  pop(effect.pops);
  for (int i = 0; i < effect.pushes; ++i) push(effect.pushes_reference);
  return false;
}

void SlotState::enter_handler() {
  pop(stack_depth());
  push(true);
}

void SlotState::return_to(const SlotState& caller, const SlotSet& changed) {
  references_.add_except(caller.references_, changed);
  for (const HeldReturnAddress& outer : caller.return_addresses_) {
    if (outer.slot >= top_ || changed.contains(outer.slot)) continue;
    std::erase_if(return_addresses_, [&](const HeldReturnAddress& address) { return address.slot == outer.slot; });
    return_addresses_.push_back(outer);
    return_addresses_.back().changed.add(changed);
  }
  // Only unverified code calls one subroutine with stacks of different depths.
  for (int slot = top_; slot < caller.top_; ++slot) references_.set(slot, false);
}

}  // namespace ijen
