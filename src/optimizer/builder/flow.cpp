#include "optimizer/builder/flow.h"

#include <algorithm>

#include "verify/slot_effect.h"

namespace ijen {
namespace {

using Range = LocalLiveness::Range;

template <class Visit>
void for_each_successor(const Range& range, Visit visit) {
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
  if (supported_) find_loops();
}

void BytecodeFlow::order_blocks(Bci entry) {
  // Copying for deeply nested loops must not run away.
  const size_t most_blocks = 4 * liveness_.ranges().size();
  using Key = std::pair<Bci, Bci>;
  std::vector<std::pair<Key, bool>> stack{{{entry, entry}, false}};
  while (!stack.empty() && supported_) {
    const auto [key, finished] = stack.back();
    stack.pop_back();
    const Range& range = liveness_.range_at(key.first);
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
    for_each_successor(liveness_.range_at(blocks_[i].start),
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

}  // namespace ijen
