// Deoptimization: replacing a frame of optimized code with the interpreter's frames for each method that is inlined.
#pragma once

#include "code/code.h"
#include "code/optimized_info.h"
#include "compiler/unwind.h"

namespace ijen {

// Reads the values that a site's description names, starting at its operands.
class SiteValues {
 public:
  SiteValues(const OptimizedInfo& info, const OptimizedSite& site, Anchor anchor);

  uint64_t* address_of(ValueLocation location) const {
    return ijen::address_of(location, anchor_.frame, anchor_.return_address);
  }
  // Not for an eliminated object.
  Value value_at(ValueLocation location) const;
  Value next() { return value_at(reader.location()); }

  SiteReader reader;

 private:
  const OptimizedInfo& info_;
  Anchor anchor_;
};

// Of the frame at the thread's anchor. The interpreter goes on by throwing any pending exception; else with the
// result, if the site is a call; else with the instruction. If the heap has no room for the objects that were
// eliminated, the frame ends with OutOfMemoryError instead.
Resumption deoptimize(Thread& thread);

}  // namespace ijen
