#include "ijen/live_vm.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <charconv>
#include <csignal>
#include <cstring>

#include "base/os.h"
#include "base/text.h"
#include "ijen/input/bad_input.h"
#include "ijen/terminal.h"

namespace ijen::tool {
namespace {

constexpr int64_t kAttachSeconds = 10;

// Tells the VM that a SIGQUIT is a tool's. One that is left behind would swallow requests for thread dumps.
class Knocker {
 public:
  explicit Knocker(std::string path) : path_(std::move(path)) {
    unlink(path_.c_str());
    if (!Descriptor(open(path_.c_str(), O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600))) {
      throw BadInput(fmt::format("cannot make {}: {}", path_, std::strerror(errno)));
    }
  }
  ~Knocker() { unlink(path_.c_str()); }
  Knocker(const Knocker&) = delete;
  Knocker& operator=(const Knocker&) = delete;

 private:
  std::string path_;
};

}  // namespace

bool is_process_id(const std::string& target) {
  return !target.empty() && target.find_first_not_of("0123456789") == std::string::npos;
}

LiveVm::LiveVm(const std::string& target) {
  if (!is_process_id(target))
    throw BadInput(fmt::format("this needs the process id of a running VM, not '{}'", target));
  if (std::from_chars(target.data(), target.data() + target.size(), pid_).ec != std::errc()) {
    throw BadInput("there is no process " + target);
  }
  check_identity();
  inner_pid_ = check_status().inner_pid;
}

bool LiveVm::has_ended() const { return !ProcessStatus::of(pid_) || !runs_ijen(pid_); }

bool LiveVm::ends_soon() const {
  for (int looks = 0; looks < 100 && !has_ended(); ++looks) usleep(10'000);
  return has_ended();
}

ProcessStatus LiveVm::check_status() const {
  const std::optional<ProcessStatus> status = ProcessStatus::of(pid_);
  if (!status) throw BadInput(fmt::format("there is no process {}; it may have ended", pid_));
  if (status->is_thread) throw BadInput(fmt::format("{} is a thread, not a process", pid_));
  if (!status->is_ours) throw BadInput(fmt::format("process {} belongs to another user (uid {})", pid_, status->user));
  if (status->is_stopped) throw BadInput(fmt::format("process {0} is stopped; kill -CONT {0} resumes it", pid_));
  return *status;
}

void LiveVm::check_identity() const {
  check_status();
  if (!runs_ijen(pid_)) throw BadInput(fmt::format("process {} is not Ijen", pid_));
}

std::string LiveVm::in_its_tmp(std::string_view prefix) const {
  return fmt::format("/proc/{}/root/tmp/{}{}", pid_, prefix, inner_pid_);
}

Descriptor LiveVm::try_to_connect() const {
  sockaddr_un address = {AF_UNIX, {}};
  in_its_tmp(".java_pid").copy(address.sun_path, sizeof address.sun_path - 1);
  Descriptor connection(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  ucred peer = {};
  socklen_t size = sizeof peer;
  // Anyone can make a socket of that name.
  const bool is_it = connect(connection.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0 &&
                     getsockopt(connection.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.pid == pid_;
  return is_it ? std::move(connection) : Descriptor();
}

Descriptor LiveVm::knock_and_connect() const {
  check_identity();
  if (has_option(pid_, "-XX:+DisableAttachMechanism")) {
    throw BadInput(fmt::format("process {} runs with -XX:+DisableAttachMechanism", pid_));
  }
  const Knocker knocker(in_its_tmp(".attach_pid"));
  Progress progress("Attaching");
  bool has_knocked = false;
  for (const int64_t end = monotonic_nanos() + kAttachSeconds * 1'000'000'000; monotonic_nanos() < end; usleep(5000)) {
    if (Descriptor connection = try_to_connect()) return connection;
    // The signal would end a VM that is still starting, or has -Xrs.
    if (check_status().catches_quit && !std::exchange(has_knocked, true)) kill(pid_, SIGQUIT);
    progress.tick();
  }
  throw BadInput(fmt::format("process {} has not opened its socket for tools within {} s", pid_, kAttachSeconds));
}

std::string LiveVm::ask(const std::string& command, const std::string& work) const {
  Descriptor open = try_to_connect();
  const Descriptor connection = open ? std::move(open) : knock_and_connect();
  const std::string request = fmt::format("1{0}jcmd{0}{1}{0}{0}{0}", '\0', command);
  send(connection.get(), request.data(), request.size(), MSG_NOSIGNAL);

  std::string reply;
  for (Progress progress(work);; progress.tick()) {
    char part[1 << 16];
    const ssize_t size = read(connection.get(), part, sizeof part);
    if (size > 0) {
      reply.append(part, size);
    } else if (size == 0 || (errno != EAGAIN && errno != EINTR)) {
      break;
    } else if (pollfd readable = {connection.get(), POLLIN, 0}; poll(&readable, 1, 100) == 0) {
      check_status();
    }
  }
  if (!reply.ends_with('\n')) throw BadInput(fmt::format("process {} hung up before it had answered", pid_));
  std::string_view text = reply;
  if (take_until(text, '\n') != "0")
    throw BadInput(fmt::format("process {} refused {}: {}", pid_, command, take_until(text, '\n')));
  return reply.erase(0, 2);
}

}  // namespace ijen::tool
