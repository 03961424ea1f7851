#include "verify/verifier.h"

#include "verify/verification.h"

namespace ijen {

std::optional<VerifyFailure> verify_class(const ClassFile& file, ClassOracle& oracle, Name own_name) {
  using Kind = VerifyFailure::Kind;
  constexpr int kVersionOfStackMaps = 50;
  if (file.major_version() < kVersionOfStackMaps) return verify_class_by_inference(file, oracle, own_name);
  Verification checking(file, oracle, own_name, Dialect::Checking);
  check_types(checking);
  if (file.major_version() > kVersionOfStackMaps || !checking.report.allows_failover())
    return checking.report.failure();
  // JVMS 4.10: tools of that time rewrote code without mending its stack maps.
  std::optional<VerifyFailure> failure = verify_class_by_inference(file, oracle, own_name);
  // When both refuse, HotSpot throws the second's error with the first's message.
  if (failure && (failure->kind == Kind::Verify || failure->kind == Kind::ClassFormat))
    failure->message = checking.report.failure()->message;
  return failure;
}

std::optional<VerifyFailure> verify_class_by_inference(const ClassFile& file, ClassOracle& oracle, Name own_name) {
  Verification inference(file, oracle, own_name, Dialect::Inference);
  infer_types(inference);
  return inference.report.failure();
}

}  // namespace ijen
