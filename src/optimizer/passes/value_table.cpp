#include "optimizer/passes/value_table.h"

#include <algorithm>
#include <bit>

namespace ijen::ir {
namespace {

// A test that a branch has passed is as good as a guard.
Op kind_of(const Node& node) { return node.is(Op::Passed) ? Op::Guard : node.op; }

bool make_same_test(const Node& a, const Node& b) {
  if (a.test.relation != b.test.relation) return false;
  const bool may_meet_nan = a.has_relation() && compares_floating(a);
  return !may_meet_nan || a.test.if_unordered == b.test.if_unordered;
}

bool are_alike(const Node& a, const Node& b) {
  if (kind_of(a) != kind_of(b) || !std::ranges::equal(a.inputs, b.inputs)) return false;
  if (a.type != b.type && kind_of(a) != Op::Guard) return false;  // A guard is Void once the proofs are gone.
  if (a.lanes != b.lanes || a.lane_type != b.lane_type) return false;
  return a.value == b.value && a.memory_type == b.memory_type && a.addressing == b.addressing && make_same_test(a, b);
}

}  // namespace

ValueTable::ValueTable(const Graph& graph) : buckets_(std::bit_ceil(2 * graph.node_count() + 64), kNoEntry) {}

// Fibonacci hashing: the product's upper half depends on all bits of what went in.
size_t ValueTable::bucket_of(const Node& node) const {
  constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  uint64_t hash = static_cast<uint64_t>(kind_of(node)) + static_cast<uint64_t>(node.value) * 64;
  for (const Node* input : node.inputs) hash = (hash + input->id) * kGoldenRatio;
  return (hash >> 32) & (buckets_.size() - 1);
}

void ValueTable::add(Node& node, const Block& block) {
  uint32_t& newest = buckets_[bucket_of(node)];
  entries_.push_back({&node, &block, newest});
  newest = entries_.size() - 1;
}

Node* ValueTable::find(const Node& like, const Block& block) const {
  for (uint32_t at = buckets_[bucket_of(like)]; at != kNoEntry; at = entries_[at].next) {
    const Entry& entry = entries_[at];
    if (are_alike(*entry.node, like) && entry.block->dominates(&block)) return entry.node;
  }
  return nullptr;
}

Node* ValueTable::find_test(Test test, Node* a, Node* b, const Block& block) const {
  Node* inputs[] = {a, b};
  Node wanted;
  wanted.op = Op::Guard;
  wanted.type = Type::Proof;
  wanted.test = test;
  wanted.inputs = inputs;
  return find(wanted, block);
}

}  // namespace ijen::ir
