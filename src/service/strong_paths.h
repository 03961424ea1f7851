// The shortest path of strong references from a root to each object. It lives within one safepoint.
//
// The search is breadth first, and its queue is also the record of who reached whom: 8 bytes an object. Nothing moves,
// no Reference is followed or cleared, and the collector's marks are left alone.
#pragma once

#include <bitset>
#include <deque>
#include <memory>
#include <vector>

#include "object/class.h"
#include "thread/thread.h"

namespace ijen::service {

struct PathRoot {
  enum class Kind : uint8_t { Frame, ThreadObject, InVm, Class, Global };

  Kind kind;
  const Thread* thread = nullptr;  // For the first three.
  Method* method = nullptr;        // These two are for a frame.
  Bci bci{0};
};

struct StrongPath {
  PathRoot root;
  std::vector<Ref<>> objects;  // The root's comes first.
};

class StrongPaths {
 public:
  // It gives up rather than take more than `most_bytes`.
  StrongPaths(std::span<Thread* const> threads, size_t most_bytes);

  bool is_complete() const { return nodes_.size() < most_nodes_; }

  // Objects are numbered by their distance from the roots.
  size_t size() const { return nodes_.size(); }
  Ref<> object(size_t number) const { return nodes_[number].object; }
  StrongPath path_to(size_t number) const;

 private:
  struct Node {
    Ref<> object;
    uint32_t holder;
  };
  static constexpr size_t kPageBits = 1 << 16;

  bool reach(Ref<> object, size_t holder);
  void add_root(Ref<> object, const PathRoot& root);
  void add_locals(const Thread& thread);

  size_t most_nodes_;
  std::vector<PathRoot> roots_;  // Of the first nodes.
  std::deque<Node> nodes_;
  std::vector<std::unique_ptr<std::bitset<kPageBits>>> seen_{kPageBits};
};

// Where `holder` refers to `held`. Nothing if that is just its class.
std::optional<int64_t> offset_of_reference(Ref<> holder, Ref<> held);

}  // namespace ijen::service
