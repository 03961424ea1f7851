// What loading tells the compilers, Flight Recorder and the maker of the boot image, which come after it.
#pragma once

#include "base/wired.h"
#include "object/class.h"
#include "thread/throws.h"

namespace ijen {

class LoadingClient {
 public:
  // A class that is being linked overrides a method which optimized code calls directly. Returns once no code does so.
  virtual void assumed_final_is_overridden(Thread& thread, Method& method) = 0;
  // The class's supertypes are initialized, and its own initializer is about to run.
  virtual void before_initializer(Class& klass) = 0;
  // Before that, for the class of an event: Flight Recorder must learn of it.
  virtual Throws<> register_event_class(Thread& thread, Class& klass) = 0;
  // It has become initialized or erroneous. No safepoint.
  virtual void after_initializer(Class& klass) = 0;

 protected:
  ~LoadingClient() = default;
};
inline constinit Wired<LoadingClient> loading_client;

}  // namespace ijen
