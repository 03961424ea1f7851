// A method's bytecode as the graph builder needs it: blocks in order, their loops, and which locals are live.
#pragma once

#include <bitset>
#include <map>
#include <vector>

#include "classfile/bytecodes.h"

namespace ijen {

class BytecodeFlow {
 public:
  static constexpr int kMostLocals = 256;
  using Locals = std::bitset<kMostLocals>;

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
  // Just before the instruction.
  const Locals& live_at(Bci bci) const { return live_[instruction_numbers_[bci]]; }
  // The first letter of how a live local is next read.
  char kind_of_local(Bci from, int local) const;

 private:
  struct Range {
    Bci start;
    Bci end;
    std::vector<Bci> successors;
    std::vector<Bci> handlers;
  };

  void find_ranges(const ClassFile& file, const MethodInfo& method, Bci entry);
  const Range& range_at(Bci start) const;
  void find_liveness();
  void order_blocks(Bci entry);
  void find_loops();
  template <class Visit>
  void for_each_successor(const Range& range, Visit visit) const;

  Bytes code_;
  bool supported_ = true;
  std::vector<Range> ranges_;
  std::vector<Bci> instructions_;
  std::vector<uint16_t> instruction_numbers_;
  std::vector<Locals> live_;
  std::vector<Block> blocks_;
  std::map<std::pair<Bci, Bci>, size_t> block_numbers_;
};

}  // namespace ijen
