#include "verify/local_liveness.h"

#include <algorithm>
#include <set>

#include "verify/slot_effect.h"

namespace ijen {
namespace {

bool reads_local(Op op) { return is_local_load(op) || op == Op::iinc; }

}  // namespace

LocalLiveness::LocalLiveness(const ClassFile& file, const MethodInfo& method, Bci entry) : code_(file.code(method)) {
  supported_ = method.max_locals < kMostLocals;
  if (supported_) find_ranges(file, method, entry);
  if (supported_) find_liveness();
}

void LocalLiveness::find_ranges(const ClassFile& file, const MethodInfo& method, Bci entry) {
  const auto size = static_cast<Bci>(code_.size());
  std::vector<bool> starts(size + 1);
  auto start_at = [&](Bci bci) {
    supported_ &= bci >= 0 && bci <= size;
    if (supported_) starts[bci] = true;
  };
  start_at(kFirstBci);
  start_at(entry);
  instruction_numbers_.resize(size);
  for (Bci bci{0}; bci < size;) {
    const Instruction instruction(code_.data(), bci);
    instruction_numbers_[bci] = instructions_.size();
    instructions_.push_back(bci);
    if (is_jsr(instruction.op()) || instruction.op() == Op::ret) supported_ = false;
    for_each_jump_target(instruction, start_at);
    bci = instruction.next();
    if (info(instruction.op()).has(OpInfo::kBranches | OpInfo::kEnds)) start_at(bci);
  }
  std::vector<ExceptionHandler> handlers;
  for (int i = 0; i < file.handler_count(method); ++i) {
    const ExceptionHandler& handler = handlers.emplace_back(file.handler(method, i));
    for (const Bci bci : {handler.start, handler.end, handler.handler}) start_at(bci);
  }

  for (const Bci bci : instructions_) {
    if (starts[bci]) ranges_.push_back({bci, bci, {}, {}});
    const Instruction instruction(code_.data(), bci);
    Range& range = ranges_.back();
    range.end = instruction.next();
    if (range.end < size && !starts[range.end]) continue;
    if (!info(instruction.op()).has(OpInfo::kEnds) && range.end < size) range.successors.push_back(range.end);
    for_each_jump_target(instruction, [&](Bci target) { range.successors.push_back(target); });
    for (const ExceptionHandler& handler : handlers) {
      if (handler.covers(bci)) range.handlers.push_back(handler.handler);
    }
  }
}

const LocalLiveness::Range& LocalLiveness::range_at(Bci start) const {
  return *std::partition_point(ranges_.begin(), ranges_.end() - 1,
                               [&](const Range& range) { return range.start < start; });
}

void LocalLiveness::find_liveness() {
  live_.resize(instructions_.size());
  for (bool changed = true; changed;) {
    changed = false;
    size_t number = instructions_.size();
    for (auto range = ranges_.rbegin(); range != ranges_.rend(); ++range) {
      Locals live;
      Locals in_handlers;
      for (const Bci successor : range->successors) live |= live_at(successor);
      for (const Bci handler : range->handlers) in_handlers |= live_at(handler);
      const Locals before = live_at(range->start);
      do {
        const Instruction instruction(code_.data(), instructions_[--number]);
        if (is_local_store(instruction.op())) live[instruction.local() % kMostLocals] = false;
        if (reads_local(instruction.op())) live[instruction.local() % kMostLocals] = true;
        live_[number] = live |= in_handlers;
      } while (instructions_[number] != range->start);
      changed |= live != before;
    }
  }
}

char LocalLiveness::kind_of_local(Bci from, int local) const {
  std::set<Bci> seen{from};
  for (std::vector<Bci> pending{from}; !pending.empty();) {
    const Range& range = range_at(pending.back());
    pending.pop_back();
    auto follow = [&](Bci target) {
      if (live_at(target)[local] && seen.insert(target).second) pending.push_back(target);
    };
    std::for_each(range.handlers.begin(), range.handlers.end(), follow);
    Instruction at(code_.data(), range.start);
    for (; at.bci() < range.end; at = {code_.data(), at.next()}) {
      if (is_local_store(at.op()) && at.local() == local) break;
      if (reads_local(at.op()) && at.local() == local) return info(at.op()).name[0];
    }
    if (at.bci() == range.end) std::for_each(range.successors.begin(), range.successors.end(), follow);
  }
  return 'i';
}

}  // namespace ijen
