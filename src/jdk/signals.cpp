// A handler only counts its signal and wakes the dispatcher, a Java thread, which does the work.
#include "jdk/signals.h"

#include <cerrno>
#include <csignal>
#include <cstring>

#include "base/flags.h"
#include "base/log.h"
#include "jdk/exports.h"
#include "jdk/thread_dump.h"
#include "jdk/tool_services.h"
#include "object/observer.h"
#include "runtime/calls.h"
#include "runtime/threads.h"

namespace ijen {
namespace {

using Handler = void (*)(int);

// What JVM_RegisterSignal takes and gives besides the addresses of functions. 0 and 1 are SIG_DFL and SIG_IGN.
constexpr intptr_t kRefused = -1, kIgnored = 1, kToJava = 2;

constinit std::atomic<uint32_t> pending_counts[NSIG] = {};

// The VM needs the real handler for faults in mapped files, so what Java has asked for is only noted.
constinit std::atomic<Handler> bus_handler = nullptr;

void note_signal(int signal) {
  const int saved_errno = errno;
  ++pending_counts[signal];
  dispatcher_parker.unpark();
  errno = saved_errno;
}

// Better than SIG_IGN, which child processes would inherit.
void drop_signal(int /*signal*/) {}

// Gives the previous one, or SIG_ERR.
Handler install(int signal, Handler handler) {
  if (signal == SIGBUS) return bus_handler.exchange(handler);
  struct sigaction wanted = {};
  struct sigaction previous = {};
  wanted.sa_handler = handler;
  wanted.sa_flags = SA_RESTART;
  return sigaction(signal, &wanted, &previous) == 0 ? previous.sa_handler : SIG_ERR;
}

Handler handler_of(int signal) {
  struct sigaction current = {};
  return sigaction(signal, nullptr, &current) == 0 ? current.sa_handler : SIG_ERR;
}

bool asks_for_shutdown(int signal) { return signal == SIGHUP || signal == SIGINT || signal == SIGTERM; }

bool belongs_to_vm(int signal) {
  return signal == SIGSEGV || signal == SIGFPE || signal == SIGILL || signal == SIGQUIT;
}

void print_thread_dump(Thread& thread) {
  const std::string text = dump_threads(thread);
  const Stopped stopped(thread);
  write_console(Console::Out, text);
}

void deliver(Thread& thread, int signal) {
  if (signal == SIGQUIT) return tool_services->serve_sigquit(thread);
  if (upcall(thread, KnownMethod::Signal_dispatch, {signal}).ok()) return;
  warn("Exception {} occurred dispatching signal {} to handler - the VM may need to be forcibly terminated",
       thread.take_exception()->klass().java_name(), signal);
}

// The process may have been started with them blocked.
void accept_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGHUP, SIGINT, SIGTERM, SIGQUIT}) sigaddset(&signals, signal);
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
}

[[noreturn]] void dispatch_signals(Thread& thread) {
  accept_signals();
  for (;;) {
    for (int signal = 1; signal < NSIG; ++signal) {
      for (uint32_t count = pending_counts[signal].exchange(0); count > 0; --count) deliver(thread, signal);
    }
    const int64_t deadline = tool_services->do_chores(thread);
    const Stopped stopped(thread);
    dispatcher_parker.park(deadline);
  }
}

}  // namespace

void survive_failed_writes() {
  for (const int signal : {SIGPIPE, SIGXFSZ}) {
    // A program that embeds the VM keeps its own handler.
    if (handler_of(signal) == SIG_DFL) install(signal, drop_signal);
  }
}

Throws<> start_signal_dispatcher(Thread& thread) {
  if (flags.ReduceSignalUsage) return {};
  install(SIGQUIT, note_signal);
  return start_system_thread(thread, "Signal Dispatcher", dispatch_signals);
}

bool offer_to_java_handler(int signal) {
  const Handler handler = signal == SIGBUS ? bus_handler.load() : SIG_DFL;
  if (handler != SIG_DFL && handler != SIG_IGN) handler(signal);
  return handler != SIG_DFL;
}

IJEN_EXPORT jint JVM_FindSignal(const char* name) {
  std::string_view wanted = name;
  if (wanted == "IO") return SIGIO;
  if (wanted == "IOT") return SIGIOT;
  if (wanted == "CLD") return SIGCHLD;
  for (int signal = 1; signal < NSIG; ++signal) {
    const char* abbreviation = sigabbrev_np(signal);
    if (abbreviation != nullptr && wanted == abbreviation) return signal;
  }
  return -1;
}

IJEN_EXPORT intptr_t JVM_RegisterSignal(jint signal, intptr_t handler) {
  if (belongs_to_vm(signal)) return kRefused;
  if (asks_for_shutdown(signal)) {
    if (flags.ReduceSignalUsage) return kRefused;
    // As under nohup: whoever started the process wants it to go on.
    if (handler_of(signal) == SIG_IGN) return kIgnored;
  }
  const Handler previous = install(signal, handler == kToJava ? note_signal : reinterpret_cast<Handler>(handler));
  return previous == note_signal ? kToJava : reinterpret_cast<intptr_t>(previous);
}

IJEN_EXPORT jboolean JVM_RaiseSignal(jint signal) {
  if (flags.ReduceSignalUsage && (asks_for_shutdown(signal) || signal == SIGQUIT)) return JNI_FALSE;
  if (asks_for_shutdown(signal) && handler_of(signal) == SIG_IGN) return JNI_FALSE;
  return std::raise(signal) == 0 ? JNI_TRUE : JNI_FALSE;
}

EXPORT_STATIC(JVM_DumpAllStacks, print_thread_dump, 0)

}  // namespace ijen
