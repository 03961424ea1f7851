// What the event CompiledMethodLoad says of the addresses in a method's code: a bci for each, and the inlined methods.
#pragma once

#include <jvmti.h>
#include <jvmticmlr.h>

#include <vector>

#include "code/code.h"

namespace ijen::jvmti {

// A copy, which outlives the code.
class CodeLocations {
 public:
  CodeLocations() = default;
  explicit CodeLocations(const Code& code);

  void report(jvmtiEnv& env, jvmtiEventCompiledMethodLoad callback, jmethodID method, const void* start,
              jint size) const;

 private:
  struct Stretch {
    const uint8_t* start;
    size_t first_frame;
  };

  std::vector<Stretch> stretches_;
  // The frames of one stretch after another, each from the innermost.
  std::vector<jmethodID> methods_;
  std::vector<jint> bcis_;
};

}  // namespace ijen::jvmti
