// What loading tells the compilers and the maker of the boot image, which come after it.
#pragma once

#include "base/wired.h"
#include "object/class.h"

namespace ijen {

class LoadingClient {
 public:
  // A class that is being linked overrides a method which optimized code calls directly. Returns once no code does so.
  virtual void assumed_final_is_overridden(Thread& thread, Method& method) = 0;
  // The class's supertypes are initialized, and its own initializer is about to run.
  virtual void before_initializer(Class& klass) = 0;
  // It has become initialized or erroneous. No safepoint.
  virtual void after_initializer(Class& klass) = 0;

 protected:
  ~LoadingClient() = default;
};
inline constinit Wired<LoadingClient> loading_client;

}  // namespace ijen
