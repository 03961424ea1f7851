// Verification through the run cache.
//
// The verifier is a function of the class file and of its oracle's answers. An entry lists the questions that led to
// success, with their answers. Asking them again loads the same classes in the same order, and if each answer is the
// same, so is the verdict. Failures are not kept.
#pragma once

#include "object/class.h"
#include "verify/verifier.h"

namespace ijen {

enum class Replay : uint8_t {
  Verified,
  OracleFailed,  // Where the verifier would have stopped too.
  Undecided,     // There is no entry, or an answer has changed. The verifier must run, with a new oracle.
};
Replay replay_verification(const ClassFile& file, ClassOracle& oracle);

// Passes the verifier's questions on, and notes them.
class RecordingOracle final : public ClassOracle {
 public:
  RecordingOracle(const ClassFile& file, ClassOracle& oracle) : file_(file), oracle_(oracle) {}

  std::optional<Facts> facts(Name class_name) override;
  std::optional<bool> extends(Name class_name, Name ancestor) override;
  std::optional<Name> common_superclass(Name first, Name second) override;
  bool is_protected_elsewhere(Name holder, Name name, Name descriptor, bool is_method) override;

  void keep_success() const;

 private:
  friend Replay replay_verification(const ClassFile& file, ClassOracle& oracle);

  enum class Question : uint8_t { Facts, Extends, NotSuperclass, CommonSuperclass, ProtectedField, ProtectedMethod };
  struct Noted {
    uint32_t hash = 0;
    uint32_t start = 0;
    uint32_t size = 0;
  };

  // The names are the question's and then the answer's, if that is one.
  void note(Question question, bool answer, std::initializer_list<Name> names);

  const ClassFile& file_;
  ClassOracle& oracle_;
  std::string notes_;
  std::array<Noted, 64> recent_;  // By hash, to leave out most repeats.
};

}  // namespace ijen
