// Which local variables may still be read, before each instruction: a backward dataflow analysis.
//
// The optimizer leaves the others out of its frames, and the collector out of the frames of hot baseline code.
#pragma once

#include <bitset>
#include <span>
#include <vector>

#include "classfile/bytecodes.h"

namespace ijen {

class LocalLiveness {
 public:
  static constexpr int kMostLocals = 256;
  using Locals = std::bitset<kMostLocals>;

  // Straight-line code, all under the same handlers.
  struct Range {
    Bci start;
    Bci end;
    std::vector<Bci> successors;
    std::vector<Bci> handlers;
  };

  // A range starts at `entry` too.
  LocalLiveness(const ClassFile& file, const MethodInfo& method, Bci entry = kFirstBci);

  // False for a method with subroutines or too many locals. Nothing else may then be asked.
  bool is_supported() const { return supported_; }
  std::span<const Range> ranges() const { return ranges_; }
  const Range& range_at(Bci start) const;
  const Locals& live_at(Bci bci) const { return live_[instruction_numbers_[bci]]; }
  // The first letter of how a live local is next read.
  char kind_of_local(Bci from, int local) const;

 private:
  void find_ranges(const ClassFile& file, const MethodInfo& method, Bci entry);
  void find_liveness();

  Bytes code_;
  bool supported_ = true;
  std::vector<Range> ranges_;
  std::vector<Bci> instructions_;
  std::vector<uint16_t> instruction_numbers_;
  std::vector<Locals> live_;
};

}  // namespace ijen
