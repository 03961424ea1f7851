// What the optimizer is asked to compile.
#pragma once

#include <string>

#include "code/optimized_info.h"
#include "object/class.h"
#include "optimizer/profile/call_context.h"

namespace ijen {

struct OptimizeRequest {
  Method* method;
  Bci osr_bci;    // OptimizedInfo::kWholeMethod, or the loop at which baseline code hands over.
  int osr_locks;  // How many monitors the frame holds there.
  CodeStage stage = CodeStage::Quick;
  // For the later stages.
  std::shared_ptr<CallContext> contexts = {};
  bool prunes_by_context = false;

  bool is_osr() const { return osr_bci != OptimizedInfo::kWholeMethod; }
};

}  // namespace ijen
