// What the frame-map analysis knows of a frame at one instruction.
//
// Mostly that is a bit a slot: set if the slot holds a reference on every path. A subroutine (jsr and ret) needs more,
// since a slot that it leaves alone may hold a reference for one caller and a number for another. So each return
// address in the frame carries the set of slots that may have changed since its jsr ran. Every other slot is still as
// it was at that jsr, which is how ret restores the caller's view, and how the collector finds it meanwhile.
#pragma once

#include <algorithm>
#include <bit>
#include <span>
#include <vector>

#include "classfile/bytecodes.h"

namespace ijen {

// A set of slots, which needs no allocation for all but the largest frames.
class SlotSet {
 public:
  explicit SlotSet(int slots) : size_((slots + 63) / 64) {
    if (size_ > kInlineWords) overflow_.resize(size_);
  }

  std::span<uint64_t> words() { return {size_ > kInlineWords ? overflow_.data() : inline_, size_}; }
  std::span<const uint64_t> words() const { return {size_ > kInlineWords ? overflow_.data() : inline_, size_}; }

  bool contains(int slot) const { return (words()[slot >> 6] >> (slot & 63) & 1) != 0; }
  void set(int slot, bool value) {
    uint64_t& word = words()[slot >> 6];
    word = (word & ~(uint64_t{1} << (slot & 63))) | static_cast<uint64_t>(value) << (slot & 63);
  }

  // These give whether the set changed.
  bool add(const SlotSet& other);
  bool add_except(const SlotSet& other, const SlotSet& excluded);
  bool intersect(const SlotSet& other) { return intersect_words(words(), other.words()); }
  static bool intersect_words(std::span<uint64_t> target, std::span<const uint64_t> other) {
    uint64_t lost = 0;
    for (size_t i = 0; i < target.size(); ++i) {
      lost |= target[i] & ~other[i];
      target[i] &= other[i];
    }
    return lost != 0;
  }

  template <class Visit>
  void for_each_below(int limit, Visit visit) const {
    for (size_t i = 0; i < size_; ++i) {
      for (uint64_t word = words()[i]; word != 0; word &= word - 1) {
        const FrameSlot slot{64 * i + std::countr_zero(word)};
        if (slot >= limit) return;
        visit(slot);
      }
    }
  }

 private:
  static constexpr size_t kInlineWords = 4;

  size_t size_;
  uint64_t inline_[kInlineWords] = {};
  std::vector<uint64_t> overflow_;
};

struct HeldReturnAddress {
  int slot;
  Bci subroutine;
  SlotSet changed;
};
using HeldReturnAddresses = std::vector<HeldReturnAddress>;

// Keeps the addresses that both have. Gives whether `target` changed.
bool merge_return_addresses(HeldReturnAddresses& target, const HeldReturnAddresses& other);

// Whatever unverified code does, the state stays within the method's limits.
class SlotState {
 public:
  // The state on entry to the method.
  static SlotState at_entry(const ClassFile& file, const MethodInfo& method);
  // `references` has no bit set above the stack.
  SlotState(const MethodInfo& method, std::span<const uint64_t> references, int stack_depth);

  int stack_depth() const { return top_ - local_count_; }
  const SlotSet& references() const { return references_; }
  const HeldReturnAddresses& return_addresses() const { return return_addresses_; }
  void set_return_addresses(const HeldReturnAddresses& addresses) { return_addresses_ = addresses; }
  const HeldReturnAddress* return_address_in(int slot) const;

  // Gives whether a handler could now see less than before the instruction.
  bool execute(const ClassFile& file, Instruction instruction);
  void enter_handler();
  // Turns the state at a ret into the state after the jsr that had the state `caller`.
  void return_to(const SlotState& caller, const SlotSet& changed);

 private:
  void pop(int count);
  void push(bool is_reference);
  void overwrite(int slot);
  bool store(int local, int width, bool copies_kind);
  void shuffle(Op op);

  int local_count_;
  int slot_count_;
  int top_;  // The first free slot.
  SlotSet references_;
  HeldReturnAddresses return_addresses_;
};

}  // namespace ijen
