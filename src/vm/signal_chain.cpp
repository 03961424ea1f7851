#include "vm/signal_chain.h"

#include <dlfcn.h>
#include <pthread.h>

#include "thread/thread.h"

namespace ijen {
namespace {

struct sigaction earlier_actions[NSIG];
// libjsig's. It gives null for a signal that the VM has not claimed.
struct sigaction* (*action_kept_by_libjsig)(int number) = nullptr;

template <class Function>
Function* find_in_libjsig(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

struct sigaction& next_action(int number) {
  struct sigaction* kept = action_kept_by_libjsig != nullptr ? action_kept_by_libjsig(number) : nullptr;
  return kept != nullptr ? *kept : earlier_actions[number];
}

}  // namespace

bool take_fault_signals(FaultHandler handler) {
  struct sigaction action {};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK | SA_RESTART;
  auto take = [&](int number) { return sigaction(number, &action, &earlier_actions[number]) == 0; };

  // libjsig guards the signals that are set between these two calls.
  auto* begin_claim = find_in_libjsig<void()>("JVM_begin_signal_setting");
  auto* end_claim = begin_claim != nullptr ? find_in_libjsig<void()>("JVM_end_signal_setting") : nullptr;
  if (end_claim != nullptr) {
    action_kept_by_libjsig = find_in_libjsig<struct sigaction*(int)>("JVM_get_signal_action");
    begin_claim();
  }
  bool has_all = true;
  for (const int number : kFaultSignals) has_all &= take(number);
  if (end_claim != nullptr) end_claim();

  // The VM only reports this one, so whoever wants it later may have it.
  return has_all && take(SIGABRT);
}

bool pass_signal_on(int number, siginfo_t* signal, void* context) {
  struct sigaction& next = next_action(number);
  const struct sigaction action = next;
  if (action.sa_handler == SIG_DFL) return false;
  // A real fault cannot be ignored: its instruction would run again.
  if (action.sa_handler == SIG_IGN) return signal->si_code <= 0 && number != SIGABRT;
  if ((action.sa_flags & SA_RESETHAND) != 0) next.sa_handler = SIG_DFL;

  // The kernel restores the mask when the VM's handler returns.
  sigset_t blocked = action.sa_mask;
  if ((action.sa_flags & SA_NODEFER) == 0) sigaddset(&blocked, number);
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
  if ((action.sa_flags & SA_SIGINFO) != 0) {
    action.sa_sigaction(number, signal, context);
  } else {
    action.sa_handler(number);
  }
  return true;
}

}  // namespace ijen
