#include "service/attach_listener.h"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <ctime>
#include <memory>

#include "base/flags.h"
#include "base/kept_file.h"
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
constinit std::atomic<bool> has_listener = false;
constinit std::atomic<uint32_t> serves_requests = 0;

std::string socket_path() { return fmt::format("/tmp/.java_pid{}", getpid()); }

bool is_trusted(uid_t user) { return user == 0 || user == geteuid(); }

// The listener shares the socket on which it waits, so one that is replaced meanwhile is closed only afterwards.
using Socket = std::shared_ptr<const KeptFile>;

// The newest, or null. It is read and changed under socket_mutex.
Socket& listening_socket() {
  static auto* const socket = new Socket;
  return *socket;
}

bool has_open_socket() { return listening_socket() != nullptr && listening_socket()->is_open(); }

bool has_socket_file() { return access(socket_path().c_str(), F_OK) == 0; }

// It gets its name last, so that no tool sees it with the wrong mode or before it listens. Gives 0 or an errno.
int open_socket() {
  const std::string path = socket_path(), first_path = path + ".tmp";
  sockaddr_un address = {AF_UNIX, {}};
  first_path.copy(address.sun_path, sizeof address.sun_path - 1);
  KeptFile opened(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const int descriptor = opened.descriptor();
  if (descriptor < 0) return errno;
  unlink(first_path.c_str());
  // Tools check the group too, which a set-group-id /tmp would change.
  if (fchmod(descriptor, S_IRUSR | S_IWUSR) == 0 &&
      setsockopt(descriptor, SOL_SOCKET, SO_RCVTIMEO, &kLongestAccept, sizeof kLongestAccept) == 0 &&
      bind(descriptor, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0 &&
      listen(descriptor, SOMAXCONN) == 0 && lchown(first_path.c_str(), geteuid(), getegid()) == 0 &&
      rename(first_path.c_str(), path.c_str()) == 0) {
    remove_at_exit(ProcessFile::AttachSocket, path);
    if (has_open_socket()) shutdown(listening_socket()->descriptor(), SHUT_RDWR);  // Ends the listener's accept().
    listening_socket() = std::make_shared<const KeptFile>(std::move(opened));
    return 0;
  }
  const int error = errno;
  unlink(first_path.c_str());
  return error;
}

bool is_listening() {
  const Locked locked(socket_mutex);
  return has_open_socket() && has_socket_file();
}

bool is_from_trusted_peer(int connection) {
  ucred peer = {};
  socklen_t size = sizeof peer;
  if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) return false;
  return peer.uid == 0 || (peer.uid == geteuid() && peer.gid == getegid());
}

// It replaces one that native code has closed, since a tool that finds the file expects an answer. Null if there is no
// file or no socket to be had: a tool then asks for a new one.
Socket socket_to_wait_on() {
  const Locked locked(socket_mutex);
  if (has_open_socket() || (has_socket_file() && open_socket() == 0)) return listening_socket();
  unlink(socket_path().c_str());
  return nullptr;
}

KeptFile await_connection() {
  for (;;) {
    const Socket socket = socket_to_wait_on();
    if (socket == nullptr) {
      usleep(500'000);
      continue;
    }
    const int accepted = accept4(socket->descriptor(), nullptr, nullptr, SOCK_CLOEXEC);
    if (accepted >= 0) {
      KeptFile connection(accepted);
      if (is_from_trusted_peer(connection.descriptor())) return connection;
    } else if (errno != EINTR && errno != EAGAIN) {
      usleep(100'000);  // Out of descriptors or memory, which may pass.
    }
  }
}

void send_reply(const KeptFile& connection, const AttachReply& reply) {
  write_fully(connection.descriptor(), fmt::format("{}\n{}", reply.status, reply.text));
}

// Five strings, each with a terminator: the version, the operation and three arguments. It answers a bad one itself.
std::optional<AttachRequest> read_request(const KeptFile& connection) {
  setsockopt(connection.descriptor(), SOL_SOCKET, SO_RCVTIMEO, &kLongestSilence, sizeof kLongestSilence);
  auto refuse = [&](int status, const char* reason) {
    send_reply(connection, {status, reason});
    return std::nullopt;
  };
  std::string bytes;
  while (std::ranges::count(bytes, '\0') < 5) {
    char part[4 * KiB];
    const ssize_t size = read(connection.descriptor(), part, sizeof part);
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
  for (;;) {
    const KeptFile connection = await_connection();
    if (const std::optional<AttachRequest> request = read_request(connection)) {
      AttachReply reply;
      {
        const Running running(thread);
        reply = perform(thread, *request);
        publish_counters(thread);  // The next tool may look for what this one did.
      }
      send_reply(connection, reply);
    }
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
    if (has_open_socket() && has_socket_file()) return;
    if (const int error = open_socket())
      return warn("Cannot open {} for tools: {}", socket_path(), strerrordesc_np(error));
    if (has_listener.exchange(true)) return;
  }
  if (start_system_thread(thread, "Attach Listener", serve_tools).ok()) return;
  warn("Cannot start the attach listener: {}", thread.take_exception()->klass().java_name());
  const Locked locked(socket_mutex);
  unlink(socket_path().c_str());
  listening_socket() = nullptr;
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
