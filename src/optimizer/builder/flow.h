// A method's bytecode as the graph builder needs it: blocks in order, their loops, and which locals are live.
#pragma once

#include <map>
#include <vector>

#include "verify/local_liveness.h"

namespace ijen {

class BytecodeFlow {
 public:
  static constexpr int kMostLocals = LocalLiveness::kMostLocals;
  using Locals = LocalLiveness::Locals;

  // Entered in the middle of nested loops, a method would have one loop for all of them. So the rest of each enclosing
  // loop's current round gets blocks of its own: a block is copied for each `floor`, the lowest index that control has
  // jumped back to so far. An ordinary entry has just the floor 0.
  struct Block {
    Bci start;
    Bci end;
    Bci floor;
    bool is_loop_header = false;
    Locals assigned_in_loop;
  };

  BytecodeFlow(const ClassFile& file, const MethodInfo& method, Bci entry);

  // False for a method with subroutines, irreducible loops or too many locals.
  bool is_supported() const { return supported_; }
  const std::vector<Block>& blocks() const { return blocks_; }  // Each before all that it reaches, but for back edges.
  size_t successor(const Block& from, Bci target) const;
  const Locals& live_at(Bci bci) const { return liveness_.live_at(bci); }
  char kind_of_local(Bci from, FrameSlot local) const { return liveness_.kind_of_local(from, local); }

 private:
  void order_blocks(Bci entry);
  void find_loops();

  Bytes code_;
  LocalLiveness liveness_;
  bool supported_;
  std::vector<Block> blocks_;
  std::map<std::pair<Bci, Bci>, size_t> block_numbers_;
};

}  // namespace ijen
