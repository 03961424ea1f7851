// Sharing the signals of faults with the host and with native libraries.
//
// The VM must see each fault first, since some are its null checks. Any other goes on to the handler that was there
// before the VM's. With the JDK's libjsig.so preloaded, a handler that comes later does not replace the VM's either:
// libjsig keeps it, and the VM asks for it there.
#pragma once

#include <csignal>

namespace ijen {

using FaultHandler = void (*)(int number, siginfo_t* signal, void* context);

// For SIGSEGV, SIGBUS, SIGFPE, SIGILL and SIGABRT. False if the system refuses.
[[nodiscard]] bool take_fault_signals(FaultHandler handler);

// Calls the next handler as the kernel would have. False if there is none.
bool pass_signal_on(int number, siginfo_t* signal, void* context);

}  // namespace ijen
