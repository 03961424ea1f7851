// What the runtime leaves to the rooms after it: JNI, the journal and the heap dumper.
#pragma once

#include <string_view>

#include "base/function_ref.h"
#include "base/wired.h"
#include "thread/handle.h"

namespace ijen {

class RuntimeClient {
 public:
  // For each new Thread before it runs, and for each one that ends, while it is still running.
  virtual void thread_created(Thread& thread) = 0;
  virtual void thread_ending(Thread& thread) = 0;
  // Calls `run_handler`, which gives the exception to the thread's handler, and may add an explanation to that.
  virtual void report_uncaught(Thread& thread, Handle<> exception, FunctionRef<void()> run_handler) = 0;
  // At the first OutOfMemoryError, before the commands and the exits that flags ask for. `area` is its message.
  virtual void first_out_of_memory(Thread& thread, std::string_view area) = 0;

 protected:
  ~RuntimeClient() = default;
};
inline constinit Wired<RuntimeClient> runtime_client;

}  // namespace ijen
