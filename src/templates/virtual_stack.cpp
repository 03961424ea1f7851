#include "templates/virtual_stack.h"

#include <algorithm>
#include <array>
#include <bit>

#include "base/fatal.h"

namespace ijen::codegen {
namespace {

constexpr bool fits_32_bits(int64_t value) { return value == static_cast<int32_t>(value); }
constexpr uint16_t bit_of(int64_t register_index) { return 1 << register_index; }

}  // namespace

void VirtualStack::reset(int depth, FunctionRef<bool(int)> holds_reference) {
  entries_.clear();
  for (int i = 0; i < depth; ++i)
    entries_.push_back({holds_reference(i) ? Kind::Reference : Kind::Unknown, Place::Frame, i});
  in_frame_ = depth;
  on_stack_ = owned_ = references_ = 0;
}

Address VirtualStack::slot(int position) const { return bottom_ + -frame::kSlotSize * position; }

Address VirtualStack::memory_of(const Entry& entry) const {
  return entry.place == Place::Frame ? slot(static_cast<int>(entry.value)) : address_of_local(FrameSlot{entry.value});
}

void VirtualStack::load(MachineType type, Register to, const Entry& entry) {
  if (entry.place == Place::Register) return as_->move(type, to, kOperandRegisters[entry.value]);
  if (entry.place == Place::Constant) return as_->move_bits(type, to, entry.value);
  as_->load(type, to, memory_of(entry));
}

// Always all eight bytes, so that no later load has to wait for a narrower store.
void VirtualStack::store(Address to, const Entry& entry) {
  if (entry.kind == Kind::Padding) return;
  if (entry.place == Place::Register) return as_->store(I64, to, kOperandRegisters[entry.value]);
  if (entry.place == Place::Constant && fits_32_bits(entry.value)) return as_->store(I64, to, entry.value);
  load(machine_type_of(entry.kind), kScratchD, entry);
  as_->store(I64, to, kScratchD);
}

// Of the deepest value that is not in the frame.
void VirtualStack::spill_one() {
  require(in_frame_ < depth(), "an instruction needs too many registers");
  Entry& entry = entries_[in_frame_];
  store(slot(in_frame_), entry);
  if (entry.place == Place::Register) on_stack_ &= ~bit_of(entry.value);
  entry = {entry.kind, Place::Frame, in_frame_};
  ++in_frame_;
}

void VirtualStack::flush() {
  while (in_frame_ < depth()) spill_one();
}

int VirtualStack::take_register(Kind kind) {
  constexpr RegisterSet kGeneral = bit_of(kGeneralOperands) - 1;
  constexpr RegisterSet kFloating = (bit_of(kFloatingOperands) - 1) << kGeneralOperands;
  auto free_registers = [&]() -> RegisterSet {
    return (is_floating(kind) ? kFloating : kGeneral) & ~(on_stack_ | owned_);
  };
  while (free_registers() == 0) spill_one();
  const int index = std::countr_zero(free_registers());
  owned_ |= bit_of(index);
  references_ &= ~bit_of(index);
  return index;
}

Register VirtualStack::allocate(Kind kind) { return kOperandRegisters[take_register(kind)]; }

VirtualStack::Entry VirtualStack::copy_to_register(const Entry& entry) {
  const int index = take_register(entry.kind);
  load(machine_type_of(entry.kind), kOperandRegisters[index], entry);
  return {entry.kind, Place::Register, index};
}

Register VirtualStack::to_register(const Entry& entry, Kind kind) {
  const bool is_in_place = is_floating(kind) ? entry.is_in_floating_register() : entry.is_in_general_register();
  const int index = is_in_place ? static_cast<int>(entry.value) : take_register(kind);
  const MachineType type = machine_type_of(kind);
  // An int or a reference must have zeros above it, and a value of unknown kind came with all eight bytes of its slot.
  const bool needs_narrowing = entry.kind == Kind::Unknown && type == I32;
  if (!is_in_place || needs_narrowing) load(type, kOperandRegisters[index], entry);
  if (kind == Kind::Reference) references_ |= bit_of(index);
  return kOperandRegisters[index];
}

// Removes the top value, and leaves it where it is.
VirtualStack::Entry VirtualStack::take(Kind kind) {
  if (is_wide(kind)) drop(1);
  // Only code that was not verified pops what is not there.
  if (entries_.empty()) return {kind, Place::Constant, 0};
  const Entry entry = entries_.back();
  drop(1);
  if (entry.place == Place::Register) owned_ |= bit_of(entry.value);
  return entry;
}

void VirtualStack::drop(int slots) {
  for (; slots > 0 && !entries_.empty(); --slots) {
    if (entries_.back().place == Place::Register) on_stack_ &= ~bit_of(entries_.back().value);
    entries_.pop_back();
  }
  in_frame_ = std::min(in_frame_, depth());
}

Register VirtualStack::pop(Kind kind) { return to_register(take(kind), kind); }

Operand VirtualStack::pop_operand(Kind kind) {
  const Entry entry = take(kind);
  if (entry.place == Place::Constant && !is_floating(kind) && fits_32_bits(entry.value)) return entry.value;
  if (entry.is_in_memory()) return memory_of(entry);
  return to_register(entry, kind);
}

Operand VirtualStack::pop_variable(Kind kind) {
  const int position = depth() - (is_wide(kind) ? 2 : 1);
  if (position < 0 || entries_[position].place == Place::Constant) return pop(kind);
  return pop_operand(kind);
}

void VirtualStack::pop_to_local(Kind kind, Address local) {
  Entry entry = take(kind);
  entry.kind = kind;
  store(local, entry);
}

void VirtualStack::peek(Register to, int above) {
  if (above < depth()) load(I32, to, entries_[depth() - 1 - above]);
}

void VirtualStack::note_on_stack(const Entry& entry) {
  const RegisterSet bit = bit_of(entry.value);
  owned_ &= ~bit;
  on_stack_ |= bit;
  references_ &= ~bit;
  if (entry.kind == Kind::Reference) references_ |= bit;
}

void VirtualStack::push_slot(Entry entry) {
  if (entry.place == Place::Register) note_on_stack(entry);
  entries_.push_back(entry);
}

void VirtualStack::push_value(Entry entry) {
  push_slot(entry);
  if (is_wide(entry.kind)) push_slot({Kind::Padding, Place::Constant, 0});
}

void VirtualStack::push(Kind kind, Register value) {
  const Register* own = std::find(std::begin(kOperandRegisters), std::end(kOperandRegisters), value);
  if (own != std::end(kOperandRegisters)) return push_value({kind, Place::Register, own - kOperandRegisters});
  const int index = take_register(kind);
  as_->move(machine_type_of(kind), kOperandRegisters[index], value);
  push_value({kind, Place::Register, index});
}

void VirtualStack::push_constant(Kind kind, int64_t bits) {
  push_value({kind, Place::Constant, is_wide(kind) ? bits : static_cast<int32_t>(bits)});
}

void VirtualStack::push_local(Kind kind, FrameSlot local) {
  // Keeps the search in detach_from_local() short, however deep the stack.
  constexpr int kMostOutOfFrame = 16;
  while (depth() - in_frame_ > kMostOutOfFrame) spill_one();
  push_value({kind, Place::Local, local});
}

void VirtualStack::rearrange(int count, std::initializer_list<int> order) {
  constexpr int kMostTaken = 4, kMostPushed = 6;
  Entry taken[kMostTaken];
  for (int i = count - 1; i >= 0; --i) taken[i] = take(Kind::Unknown);

  // Slots that keep their position need not leave the frame. All else is read before any slot is written.
  Entry result[kMostPushed];
  bool is_used[kMostTaken] = {};
  int size = 0;
  bool keeps_position = true;
  for (const int source : order) {
    Entry entry = taken[source];
    keeps_position = keeps_position && source == size;
    const bool leaves_frame = entry.place == Place::Frame && !keeps_position;
    const bool repeats_register = entry.place == Place::Register && is_used[source];
    if (entry.kind == Kind::Padding) {
      if (!keeps_position) entry.place = Place::Constant;
    } else if (leaves_frame || repeats_register) {
      entry = copy_to_register(entry);
    }
    is_used[source] = true;
    result[size++] = entry;
  }
  for (const Entry& entry : std::span(result, size)) {
    if (entry.place == Place::Frame) ++in_frame_;
    push_slot(entry);
  }
}

bool VirtualStack::has_copy_of_local() const {
  return std::any_of(entries_.begin() + in_frame_, entries_.end(),
                     [](const Entry& entry) { return entry.place == Place::Local; });
}

void VirtualStack::detach_from_local(FrameSlot local) {
  for (int i = in_frame_; i < depth(); ++i) {
    Entry& entry = entries_[i];
    if (entry.place != Place::Local || entry.value != local) continue;
    const int index = take_register(entry.kind);
    if (entry.place == Place::Frame) {
      // Making room has spilled this very entry, so it needs no register after all.
      owned_ &= ~bit_of(index);
      continue;
    }
    load(machine_type_of(entry.kind), kOperandRegisters[index], entry);
    entry = {entry.kind, Place::Register, index};
    note_on_stack(entry);
  }
}

// One argument may be in the register that another goes to. So each move waits until no other still reads its target.
// If all that are left wait for each other, kScratchA breaks the cycle.
void VirtualStack::move_between_argument_registers(std::span<const Entry> arguments) {
  std::array<Register, Thread::kRegisterArguments> sources = {};  // Of the moves that are still to be made.
  int moves_left = 0;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (!arguments[i].is_in_general_register() || kOperandRegisters[arguments[i].value] == kArguments[i]) continue;
    sources[i] = kOperandRegisters[arguments[i].value];
    ++moves_left;
  }
  auto is_still_read = [&](Register reg) { return std::find(sources.begin(), sources.end(), reg) != sources.end(); };
  while (moves_left > 0) {
    const int moves_before = moves_left;
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (!sources[i].exists() || is_still_read(kArguments[i])) continue;
      as_->move(I64, kArguments[i], sources[i]);
      sources[i] = {};
      --moves_left;
    }
    if (moves_left == moves_before) {
      Register& waiting = *std::find_if(sources.begin(), sources.end(), [](Register reg) { return reg.exists(); });
      as_->move(I64, kScratchA, waiting);
      waiting = kScratchA;
    }
  }
}

void VirtualStack::pop_arguments(int slots) {
  slots = std::min(slots, depth());
  const int first = depth() - slots;
  // No register survives the call. Constants and copies of locals do.
  for (int i = first - 1; i >= in_frame_; --i) {
    if (entries_[i].place != Place::Register) continue;
    while (in_frame_ <= i) spill_one();
  }

  const std::span<const Entry> arguments = std::span(entries_).subspan(first);
  for (int i = Thread::kRegisterArguments; i < slots; ++i) store(extra_argument(i), arguments[i]);
  const std::span<const Entry> for_registers = arguments.first(std::min(slots, Thread::kRegisterArguments));
  move_between_argument_registers(for_registers);
  for (size_t i = 0; i < for_registers.size(); ++i) {
    const Entry& argument = for_registers[i];
    if (argument.kind == Kind::Padding || argument.is_in_general_register()) continue;
    load(machine_type_of(argument.kind), kArguments[i], argument);
  }
  drop(slots);
  end_instruction();
}

}  // namespace ijen::codegen
