#include "compiler/frontend/flow.h"

#include <algorithm>
#include <set>

#include "verify/slot_effect.h"

namespace ijen {
namespace {

bool reads_local(Op op) { return (op >= Op::iload && op <= Op::aload_3) || op == Op::iinc; }

}  // namespace

BytecodeFlow::BytecodeFlow(const ClassFile& file, const MethodInfo& method, Bci entry) : code_(file.code(method)) {
  supported_ = method.max_locals < kMostLocals && method.max_stack < kMostLocals;
  if (supported_) find_ranges(file, method, entry);
  if (!supported_) return;
  find_liveness();
  order_blocks(entry);
  if (supported_) find_loops();
}

void BytecodeFlow::find_ranges(const ClassFile& file, const MethodInfo& method, Bci entry) {
  const auto size = static_cast<Bci>(code_.size());
  std::vector<bool> starts(size + 1);
  auto start_at = [&](Bci bci) { bci >= 0 && bci <= size ? void(starts[bci] = true) : void(supported_ = false); };
  start_at(0);
  start_at(entry);
  instruction_numbers_.resize(size);
  for (Bci bci = 0; bci < size;) {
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
      if (handler.start <= bci && bci < handler.end) range.handlers.push_back(handler.handler);
    }
  }
}

const BytecodeFlow::Range& BytecodeFlow::range_at(Bci start) const {
  return *std::partition_point(ranges_.begin(), ranges_.end() - 1,
                               [&](const Range& range) { return range.start < start; });
}

template <class Visit>
void BytecodeFlow::for_each_successor(const Range& range, Visit visit) const {
  // The handler of a synchronized block covers itself, but that is no loop.
  for (const Bci handler : range.handlers) {
    if (handler != range.start) visit(handler);
  }
  for (const Bci successor : range.successors) visit(successor);
}

void BytecodeFlow::find_liveness() {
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

void BytecodeFlow::order_blocks(Bci entry) {
  // Copying for deeply nested loops must not run away.
  const size_t most_blocks = 4 * ranges_.size();
  using Key = std::pair<Bci, Bci>;
  std::vector<std::pair<Key, bool>> stack{{{entry, entry}, false}};
  while (!stack.empty() && supported_) {
    const auto [key, finished] = stack.back();
    stack.pop_back();
    const Range& range = range_at(key.first);
    if (finished) blocks_.push_back({range.start, range.end, key.second, false, {}});
    if (finished || !block_numbers_.emplace(key, 0).second) continue;
    supported_ = block_numbers_.size() <= most_blocks;
    stack.emplace_back(key, true);
    const size_t first = stack.size();
    for_each_successor(range, [&, floor = key.second](Bci target) {
      stack.push_back({{target, std::min(floor, target)}, false});
    });
    std::sort(stack.begin() + static_cast<ptrdiff_t>(first), stack.end());
  }
  std::reverse(blocks_.begin(), blocks_.end());
  for (size_t i = 0; i < blocks_.size(); ++i) block_numbers_[{blocks_[i].start, blocks_[i].floor}] = i;
}

size_t BytecodeFlow::successor(const Block& from, Bci target) const {
  return block_numbers_.find({target, std::min(from.floor, target)})->second;
}

void BytecodeFlow::find_loops() {
  std::vector<std::vector<size_t>> predecessors(blocks_.size());
  for (size_t i = 0; i < blocks_.size(); ++i) {
    for_each_successor(range_at(blocks_[i].start),
                       [&](Bci target) { predecessors[successor(blocks_[i], target)].push_back(i); });
  }
  std::vector<size_t> seen_for(blocks_.size(), SIZE_MAX);
  for (size_t header = 0; header < blocks_.size(); ++header) {
    std::vector<size_t> pending;
    std::copy_if(predecessors[header].begin(), predecessors[header].end(), std::back_inserter(pending),
                 [&](size_t from) { return from >= header; });
    blocks_[header].is_loop_header = !pending.empty();
    while (!pending.empty()) {
      const size_t number = pending.back();
      pending.pop_back();
      if (number < header) supported_ = false;  // A way into the loop that avoids its header.
      if (!supported_) return;
      if (std::exchange(seen_for[number], header) == header) continue;
      for (Instruction at(code_.data(), blocks_[number].start); at.bci() < blocks_[number].end;
           at = {code_.data(), at.next()}) {
        if (is_local_store(at.op()) || at.op() == Op::iinc)
          blocks_[header].assigned_in_loop[at.local() % kMostLocals] = true;
      }
      if (number != header) pending.insert(pending.end(), predecessors[number].begin(), predecessors[number].end());
    }
  }
}

char BytecodeFlow::kind_of_local(Bci from, int local) const {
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
