// What a method's baseline code has seen, and which of the optimizer's speculations about it have failed.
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

  // Makes it also tell what an earlier run has seen.
  void add(const PortableProfile& earlier);
  PortableProfile portable() const;

  // If not, every count is 0.
  bool exists() const { return code() != nullptr || (sum_ && !sum_->counters.empty()); }
  uint32_t calls() const;
  // How often the instruction has been reached, and how often the branch has not been taken.
  uint32_t count_at(Bci bci) const;
  uint32_t fallthrough_count(Bci branch) const;
  std::optional<SeenReceivers> receivers_at(Bci bci) const;
  SeenTypes types_at(Bci bci) const;

  bool has_failed(Bci bci, DeoptReason reason) const;

 private:
  // The baseline code, or null. It is looked up each time, since the sweeper may evict it at any safepoint.
  const Code* code() const;
  void add_to(PortableProfile& profile, const ProfileCell& cell) const;
  const void* find(Bci bci, ProfileCell::Kind kind) const;
  Class* class_with(ClassMark mark, std::initializer_list<Class*> seen_in_this_run) const;

  Method& method_;
  const uint32_t* cells_ = nullptr;     // These outlast the code.
  std::optional<PortableProfile> sum_;  // Of this run and an earlier one. It stands in for the cells.
};

// Failures and the starts of compilations are numbered together, from 1. So the numbers tell whether a compilation
// could have known of a failure.

// Gives the number of the first failure that was like this one.
uint32_t record_failure(Method& method, Bci bci, DeoptReason reason);
// For a compilation that starts. Its *mark* is a number that no failure so far exceeds.
uint32_t mark_failures_known();
// Adds a failure of an earlier run, as one that the compilation with that mark knows of.
void restore_failure(Method& method, Bci bci, DeoptReason reason, uint32_t mark);
bool was_failure_known(const Method& method, Bci bci, DeoptReason reason, uint32_t mark);

}  // namespace ijen
