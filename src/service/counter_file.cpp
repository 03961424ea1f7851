#include "service/counter_file.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <pwd.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <charconv>
#include <csignal>

#include "base/os.h"
#include "base/process_files.h"

namespace ijen::service {
namespace {

// In a container a user may have no name. Tools look in every folder, so the number serves as well.
std::string user_name() {
  passwd entry = {};
  passwd* found = nullptr;
  char storage[4096];
  getpwuid_r(geteuid(), &entry, storage, sizeof storage, &found);
  return found != nullptr ? found->pw_name : std::to_string(geteuid());
}

// A live VM holds a lock on its file, which tells it from a stale one even if it is in another container's /tmp.
int open_and_lock(int folder, const char* name, int more_flags) {
  const int file = openat(folder, name, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC | more_flags, S_IRUSR | S_IWUSR);
  if (file < 0) return -1;
  struct stat status = {};
  const bool is_plain = fstat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink == 1;
  if (is_plain && status.st_uid == geteuid() && flock(file, LOCK_EX | LOCK_NB) == 0) return file;
  close(file);
  return -1;
}

}  // namespace

bool CounterFile::open_folder() {
  folder_path_ = "/tmp/hsperfdata_" + user_name();
  constexpr int kFlags = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
  folder_ = KeptFile(open(folder_path_.c_str(), kFlags));
  if (!folder_.is_open()) {
    mkdir(folder_path_.c_str(), 0755);
    folder_ = KeptFile(open(folder_path_.c_str(), kFlags));
  }
  struct stat status = {};
  const bool is_private = fstat(folder_.descriptor(), &status) == 0 && status.st_uid == geteuid() &&
                          (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
  if (!is_private) folder_ = KeptFile();
  return is_private;
}

bool CounterFile::create(std::string_view contents) {
  const std::string name = std::to_string(getpid());
  file_ = KeptFile(open_and_lock(folder_.descriptor(), name.c_str(), O_CREAT));
  is_created_ = write_fully(file_.descriptor(), contents);
  if (is_created_) {
    remove_at_exit(ProcessFile::Counters, fmt::format("{}/{}", folder_path_, name));
    return true;
  }
  if (file_.is_open()) unlinkat(folder_.descriptor(), name.c_str(), 0);
  file_ = KeptFile();
  folder_ = KeptFile();
  return false;
}

void CounterFile::write_at(size_t offset, std::string_view bytes) {
  if (!file_.is_open() && open_folder()) {
    file_ = KeptFile(open_and_lock(folder_.descriptor(), std::to_string(getpid()).c_str(), 0));
  }
  // After a failure, tools see the last figures until a later write succeeds.
  [[maybe_unused]] const ssize_t written =
      pwrite(file_.descriptor(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
}

void CounterFile::remove_stale_files() const {
  DIR* listing = fdopendir(openat(folder_.descriptor(), ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (listing == nullptr) return;
  while (const dirent* entry = readdir(listing)) {  // NOLINT(concurrency-mt-unsafe): the stream is this thread's.
    const std::string_view name = entry->d_name;
    pid_t pid = 0;
    // Older releases of HotSpot take no lock, so the process must be gone too.
    if (std::from_chars(name.begin(), name.end(), pid).ptr != name.end() || pid <= 0 || kill(pid, 0) == 0) continue;
    const int file = open_and_lock(dirfd(listing), entry->d_name, 0);
    if (file < 0) continue;
    unlinkat(dirfd(listing), entry->d_name, 0);
    close(file);
  }
  closedir(listing);
}

}  // namespace ijen::service
