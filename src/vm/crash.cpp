#include "vm/crash.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <unwind.h>

#include <csetjmp>
#include <cstring>

#include "base/fatal.h"
#include "base/flags.h"
#include "base/log.h"
#include "base/os.h"
#include "base/processor.h"
#include "base/settings.h"
#include "base/text.h"
#include "code/code.h"
#include "jdk/signals.h"
#include "machine/faults.h"
#include "object/class.h"
#include "thread/async_walk.h"
#include "thread/thread.h"
#include "vm/signal_chain.h"

namespace ijen {
namespace {

constexpr int kMostFrames = 100;

// Copies the pattern with the process id in place of each %p, as far as it fits, and ends it with a zero.
void fill_in_process_id(std::string_view pattern, std::span<char> text) {
  constexpr size_t kRoomForId = 16;
  char* at = text.data();
  for (size_t i = 0; i < pattern.size() && at < text.data() + text.size() - kRoomForId; ++i) {
    if (pattern.substr(i, 2) == "%p") {
      at = fmt::format_to(at, "{}", getpid());
      ++i;
    } else {
      *at++ = pattern[i];
    }
  }
  *at = '\0';
}

// Writes line by line without allocating, since the heap of C may be what is broken.
class Report {
 public:
  Report() {
    fill_in_process_id(flags.ErrorFile != nullptr ? flags.ErrorFile : "hs_err_pid%p.log", path_);
    file_ = open(path_, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);
  }

  const char* path() const { return file_ >= 0 ? path_ : nullptr; }

  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    char text[1024];
    char* end = fmt::format_to_n(text, sizeof text - 1, format, std::forward<Args>(args)...).out;
    *end++ = '\n';
    write_fully(STDOUT_FILENO, {text, end});
    write_fully(file_, {text, end});
  }

 private:
  char path_[PATH_MAX] = {};
  int file_ = -1;
};

void describe_code(Report& report, const char* prefix, const void* pc) {
  if (const Code* code = Code::containing(pc)) {
    const auto offset = static_cast<const uint8_t*>(pc) - code->start();
    if (const Method* method = code->method()) {
      return report.line("{}J  {}.{}+{:#x}", prefix, method->holder->name.text(), method->name().text(), offset);
    }
    return report.line("{}v  {}+{:#x}", prefix, code->stub_name(), offset);
  }
  Dl_info info{};
  if (dladdr(pc, &info) == 0) return report.line("{}C  {}", prefix, pc);
  report.line("{}C  [{}+{:#x}]  {}", prefix, basename(info.dli_fname),
              static_cast<const char*>(pc) - static_cast<char*>(info.dli_fbase),
              info.dli_sname != nullptr ? info.dli_sname : "");
}

void describe_native_stack(Report& report) {
  struct Walk {
    Report& report;
    int count = 0;
  } walk{report};
  report.line("Native frames:");
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* argument) {
        Walk& walk = *static_cast<Walk*>(argument);
        describe_code(walk.report, "", reinterpret_cast<void*>(_Unwind_GetIP(context)));
        return ++walk.count < kMostFrames ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &walk);
}

void describe_java_stack(Report& report, const Thread& thread, const ucontext_t& context) {
  SampledFrame frames[kMostFrames];
  const WalkedStack stack = walk_interrupted_stack(thread, context, frames);
  report.line("Java frames:");
  for (const SampledFrame& frame : std::span(frames).first(stack.frame_count)) {
    const Method& method = *frame.method;
    const bool is_compiled = frame.tier != FrameTier::Interpreted && frame.tier != FrameTier::Native;
    report.line("{}  {}.{}{}+{}", is_compiled ? 'J' : 'j', method.holder->java_name(), method.name().text(),
                method.descriptor().text(), Bci{frame.bci});
  }
}

void write_report(const siginfo_t& signal, const ucontext_t& context) {
  const void* pc = interrupted_pc(context);
  Report report;
  report.line("#\n# A fatal error has been detected by the Java Runtime Environment:\n#");
  report.line("#  SIG{} ({:#x}) at pc={}, address={}, pid={}, tid={}\n#", sigabbrev_np(signal.si_signo),
              signal.si_signo, pc, signal.si_code > 0 ? signal.si_addr : nullptr, getpid(), gettid());
  report.line("# Java VM: {} ({})\n# Problematic frame:", kVmName, settings.vm_version);
  describe_code(report, "# ", pc);
  if (report.path() != nullptr)
    report.line("#\n# An error report file with more information is saved as:\n# {}", report.path());
  report.line("#");
  if (Thread* thread = Thread::current()) describe_java_stack(report, *thread, context);
  describe_native_stack(report);
}

// Without system(), which takes a lock, or fork(), which runs the handlers that libraries have given it.
void run_shell_command(const char* command) {
  const pid_t child = _Fork();
  if (child == 0) {
    execl("/bin/sh", "sh", "-c", command, nullptr);
    _exit(EXIT_FAILURE);
  }
  while (child > 0 && waitpid(child, nullptr, 0) < 0 && errno == EINTR) continue;
}

// The process lives until they have ended, so that they can look into it.
void run_commands_on_error() {
  static char command[32 * KiB];
  prctl(PR_SET_PTRACER, getpid());  // Yama then lets its descendants trace it, as a debugger must.
  for (std::string_view rest = flags.OnError; !rest.empty();) {
    fill_in_process_id(take_until(rest, '\n'), command);
    for (const std::string_view part : {"#   Executing /bin/sh -c \"", static_cast<const char*>(command), "\" ...\n"})
      write_fully(STDOUT_FILENO, part);
    run_shell_command(command);
  }
}

// False if the fault is no exception in disguise.
bool resume_java_code(int number, const siginfo_t& signal, ucontext_t& context) {
  if (turn_fault_into_exception(signal, context)) return true;
  const Thread* thread = Thread::current();
  if (number == SIGBUS && thread != nullptr && thread->fault_recovery != nullptr) {
    siglongjmp(*static_cast<sigjmp_buf*>(thread->fault_recovery), 1);
  }
  return false;
}

void on_fault(int number, siginfo_t* signal, void* raw_context) {
  auto& context = *static_cast<ucontext_t*>(raw_context);
  const bool is_sent = signal->si_code <= 0;
  if (!is_sent) abandon_walk_at_fault(context);
  if (is_sent ? offer_to_java_handler(number) : resume_java_code(number, *signal, context)) return;
  if (pass_signal_on(number, signal, raw_context)) return;

  static std::atomic<pid_t> reporter = 0;
  if (pid_t first = 0; reporter.compare_exchange_strong(first, gettid())) {
    constexpr unsigned kPatienceSeconds = 10;
    alarm(kPatienceSeconds);  // The report may need a lock that the crash has left held.
    write_report(*signal, context);
    if (flags.OnError != nullptr) {
      alarm(0);
      run_commands_on_error();
    }
  } else if (first != gettid()) {
    while (true) pause();
  }
  abort_after_failure();
}

}  // namespace

bool install_crash_handlers() { return take_fault_signals(on_fault); }

}  // namespace ijen
