// What execution/ leaves to jni/, which comes after it.
#pragma once

#include "base/wired.h"
#include "object/class.h"

namespace ijen {

class ExecutionClient {
 public:
  // At a native method's first call: a built-in body, or the one that goes through JNI. No safepoint.
  virtual NativeBody body_of_native(Method& method) = 0;

 protected:
  ~ExecutionClient() = default;
};
inline constinit Wired<ExecutionClient> execution_client;

}  // namespace ijen
