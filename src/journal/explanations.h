// Saying on stderr why an error came about, unless -XX:-ExplainErrors is given.
#pragma once

#include <string>

#include "thread/handle.h"

namespace ijen {

namespace explain {
struct Fault;
}

// After the usual text. It explains the first in the chain of causes that it can, and each fault only once.
void explain_uncaught(Thread& thread, Handle<> throwable);

// While the thread's uncaught-exception handler runs. It explains at its end, or before that if the handler exits.
class [[nodiscard]] UncaughtScope {
 public:
  UncaughtScope(Thread& thread, Handle<> throwable);
  ~UncaughtScope();
  UncaughtScope(const UncaughtScope&) = delete;
  UncaughtScope& operator=(const UncaughtScope&) = delete;

  // The thread is about to end the VM.
  static void explain_before_exit(Thread& thread);

 private:
  Thread& thread_;
  Handle<> throwable_;
};

// For a fault that needs no look into jars.
std::string plain_explanation(const explain::Fault& fault);

}  // namespace ijen
