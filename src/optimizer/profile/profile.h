// What a method's baseline code has seen, and which of the optimizer's guesses about it have failed.
#pragma once

#include <optional>

#include "code/cells.h"
#include "code/code.h"
#include "code/optimized_info.h"
#include "optimizer/profile/portable_profile.h"

namespace ijen {

// At a call. The first class has had all the calls that are not counted here.
struct SeenReceivers {
  Class* first;
  Class* second;
  uint32_t second_count;
  uint32_t others_count;
};

class Profile {
 public:
  explicit Profile(Method& method);

  // From now on it tells what an earlier run has seen too.
  void add(const PortableProfile& earlier);
  PortableProfile portable() const;

  // If not, every count is 0.
  bool exists() const { return code_ != nullptr || (sum_ && !sum_->counters.empty()); }
  uint32_t calls() const;
  uint32_t count_at(Bci bci) const;
  uint32_t fallthrough_count(Bci branch) const;
  std::optional<SeenReceivers> receivers_at(Bci bci) const;
  SeenTypes types_at(Bci bci) const;

  bool has_failed(Bci bci, DeoptReason reason) const;

 private:
  const void* find(Bci bci, ProfileCell::Kind kind) const;
  Class* class_with(ClassMark mark, std::initializer_list<Class*> seen_in_this_run) const;

  Method& method_;
  const Code* code_ = nullptr;
  const uint32_t* cells_ = nullptr;
  std::optional<PortableProfile> sum_;  // Stands in for the cells.
};

// Failures in all methods are numbered together, from 1. Gives the number of the first that was like this one.
uint32_t record_failure(Method& method, Bci bci, DeoptReason reason);
// Gives a number that no failure so far exceeds, and that is larger than any it has given.
uint32_t mark_failures_known();
// A failure of an earlier run, which the compilation that has that mark knows of.
void restore_failure(Method& method, Bci bci, DeoptReason reason, uint32_t mark);
bool was_failure_known(const Method& method, Bci bci, DeoptReason reason, uint32_t mark);

}  // namespace ijen
