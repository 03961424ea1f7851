#include "optimizer/passes/loop_work.h"

#include <algorithm>

#include "optimizer/ir/range.h"

namespace ijen::ir {
namespace {

constexpr int64_t kElementsPerNode = 4;  // Of the widest kind, when they are copied or zeroed.
constexpr int64_t kWorkOfFence = 20;     // Also of a lock or an atomic update.

std::optional<int64_t> work_for_elements(const Node* count) {
  const int64_t most = range_of(count).most;
  if (most > kMostWorkBetweenPolls) return std::nullopt;
  return 1 + std::max<int64_t>(most, 0) / kElementsPerNode;
}

std::optional<int64_t> work_of(const Node& node) {
  switch (node.op) {
    case Op::Call: return std::nullopt;
    case Op::Copy: return work_for_elements(node.inputs.back());
    case Op::NewArray: return node.inputs.size() == 1 ? work_for_elements(node[0]) : std::nullopt;
    case Op::Store: return node.order == MemoryOrder::SequentiallyConsistent ? 1 + kWorkOfFence : 1;
    default: return node.effect() == Effect::Writes ? kWorkOfFence : 1;
  }
}

}  // namespace

std::optional<int64_t> work_per_iteration(const Loop& loop) {
  if (!loop.is_innermost) return std::nullopt;
  int64_t total = 0;
  for (const Block* block : loop.blocks) {
    for (const Node* node : block->nodes) {
      const std::optional<int64_t> work = work_of(*node);
      if (!work) return std::nullopt;
      total += *work;
    }
  }
  return total;
}

bool is_worth_copying(const Loop& loop) {
  constexpr size_t kMostNodes = 300;
  constexpr double kFewestIterationsPerEntry = 4, kFewestIterationsPerCall = 2;
  const double iterations = loop.header->frequency;
  return loop.is_innermost && iterations >= kFewestIterationsPerCall &&
         iterations >= kFewestIterationsPerEntry * loop.preheader().frequency && loop.node_count() <= kMostNodes;
}

}  // namespace ijen::ir
