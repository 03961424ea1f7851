#include "verify/slot_kinds.h"

#include <algorithm>
#include <map>
#include <optional>

#include "classfile/descriptor.h"
#include "verify/slot_effect.h"

namespace ijen {
namespace {

class KindFlow {
 public:
  using Kinds = std::vector<SlotKind>;

  KindFlow(const ClassFile& file, const MethodInfo& method, Bci goal) : file_(file), method_(method) {
    joins_.try_emplace(goal);
    for_each_instruction(file.code(method), [&](Instruction instruction) {
      for_each_jump_target(instruction, [&](Bci target) { joins_.try_emplace(target); });
    });
    flow_into(kFirstBci, kinds_at_entry());
    while (!pending_.empty()) {
      const Bci start = pending_.back();
      pending_.pop_back();
      follow(start);
    }
  }

  Kinds at_goal(Bci goal) const { return joins_.at(goal).value_or(Kinds(method_.max_locals)); }

 private:
  static void push(Kinds& kinds, int slots, bool is_reference) {
    if (slots == 2) kinds.insert(kinds.end(), {SlotKind::Wide, SlotKind::WideEnd});
    if (slots == 1) kinds.push_back(is_reference ? SlotKind::Reference : SlotKind::Narrow);
  }

  Kinds kinds_at_entry() const {
    Kinds kinds;
    if ((method_.flags & acc::kStatic) == 0) kinds.push_back(SlotKind::Reference);
    for (const std::string_view parameter : Parameters(file_.utf8(method_.descriptor).text())) {
      const BasicType type = basic_type_of(parameter[0]);
      push(kinds, slot_count(type), type == BasicType::Reference);
    }
    kinds.resize(method_.max_locals);
    return kinds;
  }

  void flow_into(Bci target, const Kinds& kinds) {
    std::optional<Kinds>& known = joins_[target];
    Kinds merged = known.value_or(kinds);
    for (size_t i = 0; i < merged.size(); ++i) {
      if (i >= kinds.size() || merged[i] != kinds[i]) merged[i] = SlotKind::Unset;
    }
    if (known == merged) return;
    known = std::move(merged);
    pending_.push_back(target);
  }

  void flow_into_handlers(Bci bci, const Kinds& kinds) {
    for (int i = 0; i < file_.handler_count(method_); ++i) {
      const ExceptionHandler handler = file_.handler(method_, i);
      if (bci < handler.start || bci >= handler.end) continue;
      Kinds caught(kinds.begin(), kinds.begin() + method_.max_locals);
      caught.push_back(SlotKind::Reference);
      flow_into(handler.handler, caught);
    }
  }

  void execute(Instruction instruction, Kinds& kinds) const {
    auto pop = [&](int count) {
      // A subroutine may have left more on the stack than is known here.
      const auto known = std::min<ptrdiff_t>(count, std::ssize(kinds) - method_.max_locals);
      Kinds popped(count - known);
      popped.insert(popped.end(), kinds.end() - known, kinds.end());
      kinds.resize(kinds.size() - known);
      return popped;
    };
    if (is_shuffle(instruction.op())) {
      const SlotShuffle shuffle = shuffle_of(instruction.op());
      const Kinds popped = pop(shuffle.pops);
      for (const char position : shuffle.result) kinds.push_back(popped[position - '0']);
      return;
    }
    const SlotEffect effect = slot_effect(file_, instruction);
    const Kinds popped = pop(effect.pops);
    if (is_local_store(instruction.op())) {
      const int local = instruction.local();
      if (local > 0 && kinds[local - 1] == SlotKind::Wide) kinds[local - 1] = SlotKind::Unset;
      std::ranges::copy(popped, kinds.begin() + local);
    }
    push(kinds, effect.pushes, effect.pushes_reference);
  }

  void follow(Bci bci) {
    Kinds kinds = *joins_[bci];
    do {
      const Instruction instruction(file_.code(method_).data(), bci);
      flow_into_handlers(bci, kinds);
      if (is_jsr(instruction.op()) && instruction.next() < method_.code_length) flow_into(instruction.next(), kinds);
      execute(instruction, kinds);
      for_each_jump_target(instruction, [&](Bci target) { flow_into(target, kinds); });
      if (info(instruction.op()).has(OpInfo::kEnds)) return;
      bci = instruction.next();
    } while (!joins_.contains(bci));
    flow_into(bci, kinds);
  }

  const ClassFile& file_;
  const MethodInfo& method_;
  std::map<Bci, std::optional<Kinds>> joins_;
  std::vector<Bci> pending_;
};

}  // namespace

std::vector<SlotKind> slot_kinds_at(const ClassFile& file, const MethodInfo& method, Bci bci) {
  return KindFlow(file, method, bci).at_goal(bci);
}

}  // namespace ijen
