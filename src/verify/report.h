// Where a verifier is, what it may still spend, and the first reason that it found to stop.
//
// The functions of the verifier return false to stop, having told the report why. Only the first reason counts, so a
// caller that sees "not assignable" need not ask whether the oracle failed before it reports a wrong type.
#pragma once

#include <optional>
#include <string_view>

#include "classfile/class_file.h"
#include "verify/verifier.h"

namespace ijen {

// HotSpot's two verifiers differ in their messages and in a few rules, and programs depend on both.
enum class Dialect : uint8_t { Checking, Inference };

enum class Fault : uint8_t {
#define FAULT(name, ...) name,
#include "verify/faults.def"
#undef FAULT
};

struct FaultDetails {
  int number = 0;
  int other_number = 0;
  std::string_view reason{};
};

class Report {
 public:
  // A step is about one slot copied or compared. The allowance grows with the class file, and so does the time.
  static constexpr int64_t kBaseSteps = int64_t{1} << 28;
  static constexpr int64_t kStepsPerByte = 4096;
  // The four-byte words that the saved frames of one method may take: 128 MiB.
  static constexpr size_t kMaxStateWords = 32 * MiB;

  Report(const ClassFile& file, Dialect dialect);

  void enter(const MethodInfo& method);
  void move_to(Bci instruction) { bci_ = instruction; }

  // These three give false.
  [[gnu::cold]] bool refuse(Fault fault, const FaultDetails& details = {});
  [[gnu::cold]] bool too_large(std::string_view what);
  [[gnu::cold]] bool oracle_failed();

  bool spend(size_t steps) {
    steps_left_ -= static_cast<int64_t>(steps);
    return steps_left_ >= 0 || too_large("time");
  }
  bool reserve(size_t words) {
    state_words_ += words;
    return state_words_ <= kMaxStateWords || too_large("memory");
  }

  const std::optional<VerifyFailure>& failure() const { return failure_; }
  // Whether type inference may overrule the failure, in a class of version 50.
  bool allows_failover() const { return allows_failover_; }

 private:
  static constexpr Bci kNowhere{-1};

  std::string_view instruction_name() const;
  std::string location() const;

  const ClassFile& file_;
  Dialect dialect_;
  const MethodInfo* method_ = nullptr;
  Bci bci_ = kNowhere;
  int64_t steps_left_;
  size_t state_words_ = 0;
  bool allows_failover_ = false;
  std::optional<VerifyFailure> failure_;
};

}  // namespace ijen
