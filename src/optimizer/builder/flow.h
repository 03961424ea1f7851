// A method's bytecode as the graph builder needs it: blocks in order, their loops, and which locals are live.
#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "verify/local_liveness.h"

namespace ijen {

class BytecodeFlow {
 public:
  static constexpr int kMostLocals = LocalLiveness::kMostLocals;
  using Locals = LocalLiveness::Locals;

  // If code is entered in the middle of nested loops (OSR), each loop around the entry has two ways in, which the
  // optimizer cannot handle. So the rest of that loop's current iteration gets blocks of its own. A block is copied for
  // each `floor`, the lowest index that control has been at so far. From a method's start, all have the floor 0.
  //
  // A jump into the middle of a loop, as Kotlin's coroutines make, is treated like such an entry.
  struct Block {
    Bci start;
    Bci end;
    Bci floor;
    bool is_loop_header = false;
    Locals assigned_in_loop;
    size_t loop = SIZE_MAX;  // The number of its innermost loop's header.
  };

  BytecodeFlow(const ClassFile& file, const MethodInfo& method, Bci entry);

  // False for a method with subroutines, very tangled loops or too many locals.
  bool is_supported() const { return supported_; }
  // Each comes before all that it leads to, except by a back edge.
  const std::vector<Block>& blocks() const { return blocks_; }
  size_t successor(const Block& from, Bci target) const;
  const Locals& live_at(Bci bci) const { return liveness_.live_at(bci); }
  char kind_of_local(Bci from, FrameSlot local) const { return liveness_.kind_of_local(from, local); }

 private:
  using Key = std::pair<Bci, Bci>;  // A block's start and its floor.

  // The bytecode from the target of a backward jump through that jump.
  struct Stretch {
    Bci start;
    Bci end;

    bool contains(Bci bci) const { return start <= bci && bci < end; }
  };

  Key key_after_jump(Key from, Bci target) const;
  void allow_side_entries();
  void order_blocks(Bci entry);
  void find_loops();
  void add_assigned_locals(const Block& block, Locals& assigned) const;

  Bytes code_;
  LocalLiveness liveness_;
  bool supported_;
  std::vector<Stretch> stretches_;  // Empty unless a loop has two ways in.
  std::vector<Block> blocks_;
  std::map<Key, size_t> block_numbers_;
};

}  // namespace ijen
