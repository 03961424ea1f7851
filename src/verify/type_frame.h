// The types of a method's local variables and operand stack at one instruction.
#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "verify/types.h"

namespace ijen {

// A frame that is stored elsewhere. The local variables past the end of `locals` are Top.
struct FrameView {
  std::span<const SlotType> locals;
  std::span<const SlotType> stack;
  bool this_uninitialized;

  SlotType local(size_t index) const { return index < locals.size() ? locals[index] : SlotType(); }
};

// The frame that instructions work on. Its costs follow the slots in use, whatever max_locals claims.
// It checks no bounds: the rules do.
class TypeFrame {
 public:
  void reset(const MethodInfo& method) {
    // A class file that was trusted to the parser can have more arguments than locals.
    const size_t locals = std::max<size_t>(method.max_locals, method.argument_slots);
    if (locals_.size() < locals) locals_.resize(locals);
    if (stack_.size() < method.max_stack) stack_.resize(method.max_stack);
    assign({});
  }

  void assign(const FrameView& frame) {
    std::copy(frame.locals.begin(), frame.locals.end(), locals_.begin());
    std::copy(frame.stack.begin(), frame.stack.end(), stack_.begin());
    local_count_ = frame.locals.size();
    depth_ = frame.stack.size();
    this_uninitialized_ = frame.this_uninitialized;
    locals_changed_ = true;
  }
  FrameView view() const { return {{locals_.data(), local_count_}, {stack_.data(), depth_}, this_uninitialized_}; }
  // As an exception handler would receive it.
  FrameView view_throwing(const SlotType& exception) const {
    return {view().locals, {&exception, 1}, this_uninitialized_};
  }

  size_t local_count() const { return local_count_; }
  SlotType local(size_t index) const { return view().local(index); }
  void set_local(size_t index, SlotType type) {
    while (local_count_ <= index) locals_[local_count_++] = SlotType::Top;
    locals_changed_ |= locals_[index] != type;
    locals_[index] = type;
  }

  size_t depth() const { return depth_; }
  SlotType peek(size_t below_top = 0) const { return stack_[depth_ - 1 - below_top]; }
  void push(SlotType type) { stack_[depth_++] = type; }
  void drop(size_t slots) { depth_ -= slots; }
  std::span<SlotType> top(size_t slots) { return {stack_.data() + depth_ - slots, slots}; }

  bool this_uninitialized() const { return this_uninitialized_; }
  void set_this_uninitialized(bool value) { this_uninitialized_ = value; }

  template <class Predicate>
  void replace_if(Predicate matches, SlotType replacement) {
    std::replace_if(locals_.data(), locals_.data() + local_count_, matches, replacement);
    std::replace_if(stack_.data(), stack_.data() + depth_, matches, replacement);
    locals_changed_ = true;
  }

  // Whether exception handlers may see something new since this was last asked.
  bool take_locals_changed() { return std::exchange(locals_changed_, false); }
  void note_locals_changed() { locals_changed_ = true; }

 private:
  std::vector<SlotType> locals_;
  std::vector<SlotType> stack_;
  size_t local_count_ = 0;
  size_t depth_ = 0;
  bool this_uninitialized_ = false;
  bool locals_changed_ = false;
};

}  // namespace ijen
