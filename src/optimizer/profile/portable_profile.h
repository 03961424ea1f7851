// A method's profile without addresses, so that it can be added to that of another run.
#pragma once

#include <vector>

#include "code/code.h"
#include "code/optimized_info.h"
#include "optimizer/profile/class_marks.h"

namespace ijen {

struct PortableProfile {
  struct Counter {
    ShortBci bci;
    uint16_t is_fallthrough;
    uint32_t count;
  };
  // The commonest classes at a call, a cast or a store.
  struct Classes {
    ClassMark marks[2];
    uint32_t counts[2];
    uint32_t others_count;
    ShortBci bci;
    uint16_t saw_null;
  };
  struct Failure {
    ShortBci bci;
    uint16_t reason;
  };

  uint32_t calls = 0;
  // In order of bci. There are no counters if the method has had no baseline code.
  std::vector<Counter> counters;
  std::vector<Classes> classes;
  std::vector<Failure> failures;

  // Of the same method. The failures stay as they are.
  void add(const PortableProfile& other);
  const Classes* classes_at(Bci bci) const;
};

}  // namespace ijen
