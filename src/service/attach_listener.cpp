#include "service/attach_listener.h"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <ctime>

#include "base/flags.h"
#include "base/log.h"
#include "base/mutex.h"
#include "base/os.h"
#include "base/process_files.h"
#include "base/text.h"
#include "object/class.h"
#include "runtime/threads.h"
#include "service/attach_operations.h"
#include "service/perf_counters.h"

namespace ijen::service {
namespace {

constexpr size_t kLongestRequest = 64 * KiB;
// A tool sends its request at once. One that does not must not keep the others out.
constexpr timeval kLongestSilence = {5, 0};
// accept() goes on waiting on a socket that native code has closed, so the listener looks at its socket this often.
constexpr timeval kLongestAccept = {1, 0};
constexpr time_t kToolPatienceSeconds = 15;

constinit Mutex<LockRank::Leaf> socket_mutex;
// The newest. The listener closes an older one when accept() fails on it.
constinit std::atomic<int> listening_socket = -1;
constinit std::atomic<bool> has_listener = false;
constinit std::atomic<uint32_t> serves_requests = 0;

std::string socket_path() { return fmt::format("/tmp/.java_pid{}", getpid()); }

bool is_trusted(uid_t user) { return user == 0 || user == geteuid(); }

std::string first_socket_path() { return socket_path() + ".tmp"; }

// Native code may have closed it, and the number may now be a socket of the program's own. A socket keeps the name
// that it was bound to.
bool is_own_socket(int descriptor) {
  sockaddr_un address = {};
  socklen_t size = sizeof address - 1;
  return getsockname(descriptor, reinterpret_cast<sockaddr*>(&address), &size) == 0 && address.sun_family == AF_UNIX &&
         address.sun_path == first_socket_path();
}

bool has_socket_file() { return access(socket_path().c_str(), F_OK) == 0; }

bool is_listening() { return has_listener && is_own_socket(listening_socket) && has_socket_file(); }

// It gets its name last, so that no tool sees it with the wrong mode or before it listens. -1 and errno on a failure.
int open_socket() {
  const std::string path = socket_path(), first_path = first_socket_path();
  sockaddr_un address = {AF_UNIX, {}};
  first_path.copy(address.sun_path, sizeof address.sun_path - 1);
  const int descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (descriptor < 0) return -1;
  unlink(first_path.c_str());
  // Tools check the group too, which a set-group-id /tmp would change.
  if (fchmod(descriptor, S_IRUSR | S_IWUSR) == 0 &&
      setsockopt(descriptor, SOL_SOCKET, SO_RCVTIMEO, &kLongestAccept, sizeof kLongestAccept) == 0 &&
      bind(descriptor, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0 &&
      listen(descriptor, SOMAXCONN) == 0 && lchown(first_path.c_str(), geteuid(), getegid()) == 0 &&
      rename(first_path.c_str(), path.c_str()) == 0) {
    remove_at_exit(ProcessFile::AttachSocket, path);
    return descriptor;
  }
  const int error = errno;
  unlink(first_path.c_str());
  close(descriptor);
  errno = error;
  return -1;
}

bool is_from_trusted_peer(int connection) {
  ucred peer = {};
  socklen_t size = sizeof peer;
  if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) return false;
  return peer.uid == 0 || (peer.uid == geteuid() && peer.gid == getegid());
}

// A tool that finds the file expects an answer. One that finds none asks for a new socket. False if there is none now.
bool replace_closed_socket() {
  const Locked locked(socket_mutex);
  if (is_own_socket(listening_socket)) return true;
  const int opened = has_socket_file() ? open_socket() : -1;
  if (opened >= 0) {
    listening_socket = opened;
  } else {
    unlink(socket_path().c_str());
  }
  return opened >= 0;
}

int await_connection(int& accepting) {
  for (;;) {
    const bool is_own = is_own_socket(accepting);
    const int connection = is_own ? accept4(accepting, nullptr, nullptr, SOCK_CLOEXEC) : -1;
    if (connection >= 0) {
      if (is_from_trusted_peer(connection)) return connection;
      close(connection);
    } else if (accepting != listening_socket) {
      const Locked locked(socket_mutex);
      if (is_own_socket(accepting)) close(accepting);
      accepting = listening_socket;
    } else if (!is_own) {
      if (!replace_closed_socket()) usleep(500'000);
    } else if (errno != EINTR && errno != EAGAIN) {
      usleep(100'000);  // Out of descriptors or memory, which may pass.
    }
  }
}

void send_reply(int connection, const AttachReply& reply) {
  if (write_fully(connection, fmt::format("{}\n", reply.status))) write_fully(connection, reply.text);
}

// Five strings, each with a terminator: the version, the operation and three arguments. It answers a bad one itself.
std::optional<AttachRequest> read_request(int connection) {
  setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &kLongestSilence, sizeof kLongestSilence);
  auto refuse = [&](int status, const char* reason) {
    send_reply(connection, {status, reason});
    return std::nullopt;
  };
  std::string bytes;
  while (std::ranges::count(bytes, '\0') < 5) {
    char part[4 * KiB];
    const ssize_t size = read(connection, part, sizeof part);
    if (size < 0 && errno == EINTR) continue;
    if (size <= 0) return refuse(AttachReply::kFailed, "The request is incomplete\n");
    bytes.append(part, size);
    if (bytes.size() > 1 && !bytes.starts_with(std::string_view("1\0", 2))) return refuse(AttachReply::kBadVersion, "");
    if (bytes.size() > kLongestRequest) return refuse(AttachReply::kFailed, "The request is too long\n");
  }
  std::string_view rest = std::string_view(bytes).substr(2);
  AttachRequest request;
  request.operation = take_until(rest, '\0');
  for (std::string& argument : request.arguments) argument = take_until(rest, '\0');
  return request;
}

[[noreturn]] void serve_tools(Thread& thread) {
  const Stopped stopped(thread);
  while (serves_requests == 0) futex_wait(serves_requests, 0);
  for (int accepting = listening_socket;;) {
    const int connection = await_connection(accepting);
    if (const std::optional<AttachRequest> request = read_request(connection)) {
      AttachReply reply;
      {
        const Running running(thread);
        reply = perform(thread, *request);
        publish_counters(thread);  // The next tool may look for what this one did.
      }
      send_reply(connection, reply);
    }
    close(connection);
  }
}

}  // namespace

bool is_attach_requested() {
  if (flags.DisableAttachMechanism) return false;
  const std::string name = fmt::format(".attach_pid{}", getpid());
  for (const std::string& path : {name, "/tmp/" + name}) {
    struct stat file = {};
    if (lstat(path.c_str(), &file) != 0 || !is_trusted(file.st_uid)) continue;
    // Two tools may ask at once, but the file of one that was killed must not end thread dumps for good.
    if (!is_listening() || std::time(nullptr) - file.st_mtime < kToolPatienceSeconds) return true;
  }
  return false;
}

void start_attach_listener(Thread& thread) {
  {
    const Locked locked(socket_mutex);
    if (is_listening()) return;
    const int opened = open_socket();
    if (opened < 0) return warn("Cannot open {} for tools: {}", socket_path(), strerrordesc_np(errno));
    if (const int old = listening_socket.exchange(opened); old != opened && is_own_socket(old))
      shutdown(old, SHUT_RDWR);
    if (has_listener.exchange(true)) return;
  }
  if (start_system_thread(thread, "Attach Listener", serve_tools).ok()) return;
  warn("Cannot start the attach listener: {}", thread.take_exception()->klass().java_name());
  const Locked locked(socket_mutex);
  unlink(socket_path().c_str());
  close(listening_socket.exchange(-1));
  has_listener = false;
}

void allow_attach_requests() {
  serves_requests = 1;
  if (has_listener) futex_wake(serves_requests);
}

void remove_stale_attach_socket() {
  const Locked locked(socket_mutex);
  if (!has_listener) unlink(socket_path().c_str());
}

}  // namespace ijen::service
