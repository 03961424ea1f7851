#include "templates/virtual_stack.h"

#include <algorithm>
#include <bit>

#include "base/fatal.h"
#include "code/frame_layout.h"

namespace ijen::x64 {
namespace {

constexpr bool is_64_bits(Kind kind) { return is_wide(kind) || kind == Kind::Unknown; }
constexpr bool fits_32_bits(int64_t value) { return value == static_cast<int32_t>(value); }

void move(Assembler& as, const Reg& to, const Reg& from) {
  if (to.isXMM() && from.isXMM()) return as.movaps(Xmm(to.getIdx()), from);
  if (to.isXMM()) return as.movq(Xmm(to.getIdx()), from.cvt64());
  if (!from.isXMM()) return as.mov(to, from.changeBit(static_cast<int>(to.getBit())));
  to.isREG(64) ? as.movq(to.cvt64(), Xmm(from.getIdx())) : as.movd(to.cvt32(), Xmm(from.getIdx()));
}

}  // namespace

Reg VirtualStack::register_for(int number, Kind kind) {
  if (number >= kGeneralCount) return Xmm(kFirstStackXmm + number - kGeneralCount);
  return kStackRegisters[number].changeBit(is_64_bits(kind) ? 64 : 32);
}

int VirtualStack::number_of(const Reg& reg) {
  if (reg.isXMM()) return reg.getIdx() < kFirstStackXmm ? -1 : kGeneralCount + reg.getIdx() - kFirstStackXmm;
  for (int number = 0; number < kGeneralCount; ++number) {
    if (kStackRegisters[number].getIdx() == reg.getIdx()) return number;
  }
  return -1;
}

RegExp VirtualStack::slot(int position) const { return base_ + (offset_ - frame::kSlotSize * position); }

RegExp VirtualStack::memory_of(const Entry& entry) const {
  const auto index = static_cast<int>(entry.value);
  return entry.place == Place::Frame ? slot(index) : rbp + frame::slot_offset(FrameSlot{index});
}

void VirtualStack::reset(int depth, FunctionRef<bool(int)> holds_reference) {
  entries_.clear();
  for (int i = 0; i < depth; ++i)
    entries_.push_back({holds_reference(i) ? Kind::Reference : Kind::Unknown, Place::Frame, i});
  in_frame_ = depth;
  on_stack_ = owned_ = references_ = 0;
}

void VirtualStack::load(const Reg& to, const Entry& entry) {
  if (entry.place == Place::Register) return move(*as_, to, register_for(static_cast<int>(entry.value), entry.kind));
  if (entry.place != Place::Constant) {
    if (!to.isXMM()) return as_->mov(to, ptr[memory_of(entry)]);
    const Xmm xmm(to.getIdx());
    return entry.kind == Kind::Float ? as_->movss(xmm, ptr[memory_of(entry)]) : as_->movsd(xmm, ptr[memory_of(entry)]);
  }
  const uint64_t bits = is_64_bits(entry.kind) ? entry.value : static_cast<uint32_t>(entry.value);
  if (!to.isXMM()) return as_->mov(to, to.isREG(64) ? bits : static_cast<uint32_t>(bits));
  if (bits == 0) return as_->xorps(Xmm(to.getIdx()), to);
  as_->mov(rdx, bits);
  move(*as_, to, rdx);
}

// Always all eight bytes, so that no later load has to wait for a narrower store.
void VirtualStack::store(const RegExp& to, const Entry& entry) {
  if (entry.kind == Kind::Padding) return;
  if (entry.place == Place::Register) {
    const Reg from = register_for(static_cast<int>(entry.value), Kind::Long);
    return from.isXMM() ? as_->movsd(qword[to], Xmm(from.getIdx())) : as_->mov(qword[to], from);
  }
  if (entry.place == Place::Constant && fits_32_bits(entry.value)) return as_->mov(qword[to], entry.value);
  load(rdx.changeBit(is_64_bits(entry.kind) ? 64 : 32), entry);
  as_->mov(qword[to], rdx);
}

void VirtualStack::spill_one() {
  require(in_frame_ < depth(), "an instruction needs too many registers");
  Entry& entry = entries_[in_frame_];
  store(slot(in_frame_), entry);
  if (entry.place == Place::Register) on_stack_ &= ~(1 << entry.value);
  entry = {entry.kind, Place::Frame, in_frame_++};
}

void VirtualStack::flush() {
  while (in_frame_ < depth()) spill_one();
}

int VirtualStack::take_register(Kind kind) {
  constexpr uint16_t kGeneral = (1 << kGeneralCount) - 1, kFloating = ((1 << kStackXmmCount) - 1) << kGeneralCount;
  const uint16_t wanted = is_floating(kind) ? kFloating : kGeneral;
  while ((wanted & ~(on_stack_ | owned_)) == 0) spill_one();
  const int number = std::countr_zero<uint16_t>(wanted & ~(on_stack_ | owned_));
  owned_ |= 1 << number;
  references_ &= ~(1 << number);
  return number;
}

Reg VirtualStack::allocate(Kind kind) { return register_for(take_register(kind), kind); }

VirtualStack::Entry VirtualStack::take(Kind kind) {
  if (is_wide(kind)) drop(1);
  // Only code that was not verified pops what is not there.
  if (entries_.empty()) return {kind, Place::Constant, 0};
  const Entry entry = entries_.back();
  drop(1);
  if (entry.place == Place::Register) owned_ |= 1 << entry.value;
  return entry;
}

void VirtualStack::drop(int slots) {
  for (; slots > 0 && !entries_.empty(); --slots) {
    if (entries_.back().place == Place::Register) on_stack_ &= ~(1 << entries_.back().value);
    entries_.pop_back();
  }
  in_frame_ = std::min(in_frame_, depth());
}

Reg VirtualStack::to_register(const Entry& entry, Kind kind) {
  const bool in_place = entry.place == Place::Register && (entry.value >= kGeneralCount) == is_floating(kind);
  const int number = in_place ? static_cast<int>(entry.value) : take_register(kind);
  const Reg reg = register_for(number, kind);
  // An int or a reference in a register has zeros above it, so that it can be part of an address.
  if (!in_place || (entry.kind == Kind::Unknown && reg.isREG(32))) load(reg, entry);
  if (kind == Kind::Reference) references_ |= 1 << number;
  return reg;
}

Reg VirtualStack::pop(Kind kind) { return to_register(take(kind), kind); }

Source VirtualStack::pop_source(Kind kind) {
  const Entry entry = take(kind);
  if (entry.place == Place::Constant && !is_floating(kind) && fits_32_bits(entry.value)) {
    return Source(static_cast<int32_t>(entry.value));
  }
  if (entry.place == Place::Frame || entry.place == Place::Local) {
    return Source((is_wide(kind) ? qword : dword)[memory_of(entry)]);
  }
  return Source(to_register(entry, kind));
}

Source VirtualStack::pop_operand(Kind kind) {
  const int position = depth() - (is_wide(kind) ? 2 : 1);
  return position < 0 || entries_[position].place == Place::Constant ? Source(pop(kind)) : pop_source(kind);
}

void VirtualStack::pop_to_local(Kind kind, const RegExp& local) {
  Entry entry = take(kind);
  entry.kind = kind;
  store(local, entry);
}

void VirtualStack::peek(const Reg32& to, int above) {
  if (above < depth()) load(to, entries_[depth() - 1 - above]);
}

void VirtualStack::push_entry(Entry entry) {
  if (entry.place == Place::Register) {
    const uint16_t bit = 1 << entry.value;
    owned_ &= ~bit;
    on_stack_ |= bit;
    references_ = entry.kind == Kind::Reference ? references_ | bit : references_ & ~bit;
  }
  entries_.push_back(entry);
}

void VirtualStack::push(Kind kind, const Reg& value) {
  int number = number_of(value);
  if (number < 0) {
    number = take_register(kind);
    move(*as_, register_for(number, kind), value);
  }
  push_entry({kind, Place::Register, number});
  if (is_wide(kind)) push_entry({Kind::Padding, Place::Constant, 0});
}

void VirtualStack::push_constant(Kind kind, int64_t bits) {
  push_entry({kind, Place::Constant, is_wide(kind) ? bits : static_cast<int32_t>(bits)});
  if (is_wide(kind)) push_entry({Kind::Padding, Place::Constant, 0});
}

void VirtualStack::push_local(Kind kind, int index) {
  // Keeps the search in detach_from_local() short, however deep the stack.
  constexpr int kMostOutOfFrame = 16;
  while (depth() - in_frame_ > kMostOutOfFrame) spill_one();
  push_entry({kind, Place::Local, index});
  if (is_wide(kind)) push_entry({Kind::Padding, Place::Constant, 0});
}

void VirtualStack::rearrange(int count, std::initializer_list<int> order) {
  auto copy_to_register = [&](const Entry& entry) {
    const int number = take_register(entry.kind);
    load(register_for(number, entry.kind), entry);
    return Entry{entry.kind, Place::Register, number};
  };
  Entry taken[4];
  for (int i = count; i-- > 0;) taken[i] = take(Kind::Unknown);
  // Slots that keep their position need not leave the frame. All else is read before any slot is written.
  Entry result[6];
  bool used[4] = {};
  int size = 0;
  bool in_place = true;
  for (const int source : order) {
    Entry entry = taken[source];
    in_place = in_place && source == size;
    if (entry.kind == Kind::Padding) {
      if (!in_place) entry.place = Place::Constant;
    } else if (entry.place == Place::Frame ? !in_place : entry.place == Place::Register && used[source]) {
      entry = copy_to_register(entry);
    }
    used[source] = true;
    result[size++] = entry;
  }
  for (int i = 0; i < size; ++i) {
    if (result[i].place == Place::Frame) ++in_frame_;
    push_entry(result[i]);
  }
}

bool VirtualStack::has_copy_of_local() const {
  return std::any_of(entries_.begin() + in_frame_, entries_.end(),
                     [](const Entry& entry) { return entry.place == Place::Local; });
}

void VirtualStack::detach_from_local(int index) {
  for (int i = in_frame_; i < depth(); ++i) {
    if (entries_[i].place != Place::Local || entries_[i].value != index) continue;
    const Kind kind = entries_[i].kind;
    const int number = take_register(kind);
    owned_ &= ~(1 << number);
    if (i < in_frame_) continue;  // Making room has stored it.
    load(register_for(number, kind), entries_[i]);
    entries_[i] = {kind, Place::Register, number};
    on_stack_ |= 1 << number;
    if (kind == Kind::Reference) references_ |= 1 << number;
  }
}

void VirtualStack::pop_arguments(int slots) {
  slots = std::min(slots, depth());
  const int first = depth() - slots;
  for (int i = first; i-- > in_frame_;) {
    if (entries_[i].place != Place::Register) continue;
    while (in_frame_ <= i) spill_one();
  }
  const Entry* arguments = entries_.data() + first;
  for (int i = Thread::kRegisterArguments; i < slots; ++i) store(extra_argument(i), arguments[i]);

  // First the moves among general registers, each once no other still needs its target; rax breaks a cycle.
  const int count = std::min(slots, Thread::kRegisterArguments);
  int sources[Thread::kRegisterArguments];
  auto in_general_register = [&](int i) {
    return arguments[i].place == Place::Register && arguments[i].value < kGeneralCount;
  };
  for (int i = 0; i < count; ++i) {
    sources[i] = in_general_register(i) ? kStackRegisters[arguments[i].value].getIdx() : -1;
    if (sources[i] == kArguments[i].getIdx()) sources[i] = -1;
  }
  for (int* waiting = nullptr;
       (waiting = std::find_if(sources, sources + count, [](int source) { return source >= 0; })) != sources + count;) {
    bool moved = false;
    for (int i = 0; i < count; ++i) {
      if (sources[i] < 0 || std::count(sources, sources + count, kArguments[i].getIdx()) != 0) continue;
      as_->mov(kArguments[i], Reg64(std::exchange(sources[i], -1)));
      moved = true;
    }
    if (!moved) as_->mov(rax, Reg64(std::exchange(*waiting, rax.getIdx())));
  }
  for (int i = 0; i < count; ++i) {
    if (arguments[i].kind == Kind::Padding || in_general_register(i)) continue;
    load(kArguments[i].changeBit(is_64_bits(arguments[i].kind) ? 64 : 32), arguments[i]);
  }
  drop(slots);
  end_instruction();
}

}  // namespace ijen::x64
