#include "optimizer/builder/flow.h"

#include <algorithm>

#include "verify/slot_effect.h"

namespace ijen {
namespace {

template <class Visit>
void for_each_successor(const LocalLiveness::Range& range, Visit visit) {
  // The handler of a synchronized block covers itself, but that is no loop.
  for (const Bci handler : range.handlers) {
    if (handler != range.start) visit(handler);
  }
  for (const Bci successor : range.successors) visit(successor);
}

}  // namespace

BytecodeFlow::BytecodeFlow(const ClassFile& file, const MethodInfo& method, Bci entry)
    : code_(file.code(method)),
      liveness_(file, method, entry),
      supported_(liveness_.is_supported() && method.max_stack < kMostLocals) {
  if (supported_) order_blocks(entry);
  if (!supported_) return;
  find_loops();
  if (supported_) return;
  allow_side_entries();
  order_blocks(entry);
  if (supported_) find_loops();
}

// Starts anew, with what key_after_jump() needs to know of the loops.
void BytecodeFlow::allow_side_entries() {
  std::map<Bci, Bci> ends;  // By start.
  for (const LocalLiveness::Range& range : liveness_.ranges()) {
    for (const Bci target : range.successors) {
      if (target <= range.start) ends[target] = std::max(ends[target], range.end);
    }
  }
  for (const auto& [start, end] : ends) stretches_.push_back({start, end});
  blocks_.clear();
  block_numbers_.clear();
  supported_ = true;
}

BytecodeFlow::Key BytecodeFlow::key_after_jump(Key from, Bci target) const {
  const Bci floor = std::min(from.second, target);
  if (stretches_.empty()) return {target, floor};
  bool is_in_partial_iteration = false;
  for (const Stretch& loop : stretches_) {
    if (!loop.contains(target) || target == loop.start) continue;
    if (!loop.contains(from.first)) return {target, target};
    is_in_partial_iteration |= loop.start < floor;
  }
  // Once that iteration is over, all ways share their blocks again.
  return {target, is_in_partial_iteration ? floor : kFirstBci};
}

// A depth-first search, which gives the blocks in reverse postorder.
void BytecodeFlow::order_blocks(Bci entry) {
  struct Visit {
    Key key;
    bool is_leaving;  // Its successors have all been visited.
  };
  const size_t most_blocks = 4 * liveness_.ranges().size();  // Copying for deeply nested loops must not run away.
  std::vector<Visit> stack{{{entry, entry}, false}};
  while (!stack.empty() && supported_) {
    const Visit visit = stack.back();
    stack.pop_back();
    const LocalLiveness::Range& range = liveness_.range_at(visit.key.first);
    const Bci floor = visit.key.second;
    if (visit.is_leaving) {
      blocks_.push_back({range.start, range.end, floor, false, {}});
      continue;
    }
    const bool is_new = block_numbers_.emplace(visit.key, 0).second;
    if (!is_new) continue;
    supported_ = block_numbers_.size() <= most_blocks;
    stack.push_back({visit.key, true});
    const ptrdiff_t first_successor = std::ssize(stack);
    for_each_successor(range, [&](Bci target) { stack.push_back({key_after_jump(visit.key, target), false}); });
    // This keeps the blocks in the order of the bytecode where it can.
    std::sort(stack.begin() + first_successor, stack.end(),
              [](const Visit& a, const Visit& b) { return a.key < b.key; });
  }
  std::ranges::reverse(blocks_);
  for (size_t i = 0; i < blocks_.size(); ++i) block_numbers_[{blocks_[i].start, blocks_[i].floor}] = i;
}

size_t BytecodeFlow::successor(const Block& from, Bci target) const {
  return block_numbers_.find(key_after_jump({from.start, from.floor}, target))->second;
}

// A loop's blocks are those on the way backward from a back edge to its header.
void BytecodeFlow::find_loops() {
  std::vector<std::vector<size_t>> predecessors(blocks_.size());
  for (size_t i = 0; i < blocks_.size(); ++i) {
    for_each_successor(liveness_.range_at(blocks_[i].start),
                       [&](Bci target) { predecessors[successor(blocks_[i], target)].push_back(i); });
  }
  for (size_t header = 0; header < blocks_.size(); ++header) {
    std::vector<size_t> pending;
    for (const size_t from : predecessors[header]) {
      if (from >= header) pending.push_back(from);
    }
    blocks_[header].is_loop_header = !pending.empty();
    while (!pending.empty()) {
      const size_t number = pending.back();
      pending.pop_back();
      if (number < header) {
        supported_ = false;  // The loop is irreducible: this way into it avoids its header.
        return;
      }
      if (blocks_[number].loop == header) continue;
      blocks_[number].loop = header;
      add_assigned_locals(blocks_[number], blocks_[header].assigned_in_loop);
      if (number != header) pending.insert(pending.end(), predecessors[number].begin(), predecessors[number].end());
    }
  }
}

void BytecodeFlow::add_assigned_locals(const Block& block, Locals& assigned) const {
  for (Instruction at(code_.data(), block.start); at.bci() < block.end; at = {code_.data(), at.next()}) {
    const bool assigns = is_local_store(at.op()) || at.op() == Op::iinc;
    if (assigns && at.local() < kMostLocals) assigned[at.local()] = true;
  }
}

}  // namespace ijen
