#include "base/cgroup.h"

#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>

#include "base/flags.h"
#include "base/os.h"
#include "base/text.h"

namespace ijen {
namespace {

// It shows the largest multiple of the page size.
constexpr uint64_t kUnlimitedInVersion1 = uint64_t{1} << 62;

// "max" and "-1", which mean no limit, are no numbers.
std::optional<uint64_t> number_in(std::string_view text) { return parse_size(take_until(text, '\n')); }

std::optional<uint64_t> read_number(const std::string& path) { return number_in(read_file(path).value_or("")); }

std::optional<uint64_t> processors_for(std::optional<uint64_t> quota, std::optional<uint64_t> period) {
  if (quota.value_or(0) == 0 || period.value_or(0) == 0) return std::nullopt;
  return (*quota - 1) / *period + 1;
}

bool has_item(std::string_view list, std::string_view item) { return std::ranges::count(split(list, ','), item) != 0; }

struct Membership {
  std::string_view path;
  std::string_view controllers;  // Those that share the hierarchy. Version 2 names none.
};

// A line is "id:controllers:path". Version 2 has the controllers that no other line claims.
std::optional<Membership> find_membership(std::string_view text, std::string_view controller) {
  std::optional<Membership> found;
  for (std::string_view line : split(text, '\n')) {
    take_until(line, ':');
    const std::string_view controllers = take_until(line, ':');
    if (has_item(controllers, controller)) return Membership{line, controllers};
    if (controllers.empty()) found = Membership{line, controllers};
  }
  return found;
}

// mountinfo writes a space, a tab, a newline and a backslash as a backslash and three octal digits.
std::string unescape_mount_path(std::string_view text) {
  std::string path;
  while (!text.empty()) {
    path += take_until(text, '\\');
    if (text.size() < 3) break;
    path += static_cast<char>((text[0] - '0') * 64 + (text[1] - '0') * 8 + (text[2] - '0'));
    text.remove_prefix(3);
  }
  return path;
}

// Where a hierarchy is mounted, and the way from there to the process's group.
struct GroupPlace {
  std::string mount;
  std::string_view path;
};

// A line is "id parent device ROOT MOUNT options [tags] - TYPE source OPTIONS", as proc(5) has it. ROOT is the group
// that shows at MOUNT.
std::optional<GroupPlace> find_mount(std::string_view mounts, const Membership& group, std::string_view controller) {
  std::optional<GroupPlace> found;
  for (const std::string_view line : split(mounts, '\n')) {
    const size_t separator = line.find(" - cgroup");
    if (separator == std::string_view::npos) continue;
    const std::vector<std::string_view> before = split(line.substr(0, separator), ' ');
    const std::vector<std::string_view> after = split(line.substr(separator + 3), ' ');
    if (before.size() < 5) continue;
    const bool is_wanted = group.controllers.empty() ? after.front() == "cgroup2"
                                                     : after.front() == "cgroup" && has_item(after.back(), controller);
    if (!is_wanted) continue;
    const std::string root = unescape_mount_path(before[3]);
    std::string_view path = group.path;
    const bool encloses = root == "/" || (consume_prefix(path, root) && (path.empty() || path.front() == '/'));
    if (encloses) return GroupPlace{unescape_mount_path(before[4]), path};
    // In a namespace of cgroups the two may not be comparable.
    if (!found) found = GroupPlace{unescape_mount_path(before[4]), ""};
  }
  return found;
}

Cgroup::Groups find_groups(std::string_view controller, std::string_view membership, const std::string& usual_mount,
                           FunctionRef<std::string()> read_mounts) {
  const std::optional<Membership> group = find_membership(membership, controller);
  if (!group) return {};
  const bool is_version_2 = group->controllers.empty();
  GroupPlace place{is_version_2 ? usual_mount : usual_mount + "/" + std::string(controller), group->path};
  const std::string list_of_members = place.mount + std::string(place.path) + "/cgroup.procs";
  if (access(list_of_members.c_str(), F_OK) != 0) place = find_mount(read_mounts(), *group, controller).value_or(place);
  Cgroup::Groups groups{{place.mount}, is_version_2};
  for (const std::string_view name : split(place.path, '/')) {
    groups.folders.push_back(groups.folders.back() + "/" + std::string(name));
  }
  return groups;
}

// Every enclosing group's limit applies.
std::optional<uint64_t> tightest_in(const Cgroup::Groups& groups,
                                    FunctionRef<std::optional<uint64_t>(const std::string& folder)> read_limit) {
  std::optional<uint64_t> tightest;
  for (const std::string& folder : groups.folders) {
    const std::optional<uint64_t> limit = read_limit(folder);
    if (limit && (!tightest || *limit < *tightest)) tightest = limit;
  }
  return tightest;
}

std::optional<uint64_t> tightest_size(const Cgroup::Groups& groups, const char* file) {
  const std::optional<uint64_t> limit =
      tightest_in(groups, [&](const std::string& folder) { return read_number(folder + "/" + file); });
  return limit < kUnlimitedInVersion1 ? limit : std::nullopt;
}

bool is_read_only(const Cgroup::Groups& groups) {
  struct statvfs mount = {};
  return !groups.folders.empty() && statvfs(groups.folders.front().c_str(), &mount) == 0 &&
         (mount.f_flag & ST_RDONLY) != 0;
}

}  // namespace

Cgroup::Cgroup(std::string_view membership, const std::string& usual_mount, FunctionRef<std::string()> read_mounts)
    : memory_(find_groups("memory", membership, usual_mount, read_mounts)),
      processor_(find_groups("cpu", membership, usual_mount, read_mounts)) {}

const Cgroup& Cgroup::of_this_process() {
  static const Cgroup* const group = [] {
    std::optional<std::string> mounts;
    return new Cgroup(read_file("/proc/self/cgroup").value_or(""), "/sys/fs/cgroup", [&] {
      if (!mounts) mounts = read_file("/proc/self/mountinfo");
      return mounts.value_or("");
    });
  }();
  return *group;
}

// Past memory.high the kernel only slows the process down.
std::optional<uint64_t> Cgroup::memory_limit() const {
  return tightest_size(memory_, memory_.is_version_2 ? "memory.max" : "memory.limit_in_bytes");
}

std::optional<uint64_t> Cgroup::swap_limit() const {
  if (memory_.is_version_2) return tightest_size(memory_, "memory.swap.max");
  // In version 1 such a group is killed rather than swapped, and the other limit is on memory and swap together.
  if (!memory_.folders.empty() && read_number(memory_.folders.back() + "/memory.swappiness") == 0U) return 0;
  const std::optional<uint64_t> both = tightest_size(memory_, "memory.memsw.limit_in_bytes");
  if (!both) return std::nullopt;
  return *both - std::min(*both, memory_limit().value_or(0));
}

std::optional<uint64_t> Cgroup::shared_memory() const {
  if (memory_.folders.empty()) return std::nullopt;
  const std::string figures = read_file(memory_.folders.back() + "/memory.stat").value_or("");
  for (std::string_view line : split(figures, '\n')) {
    if (consume_prefix(line, "shmem ")) return number_in(line);
  }
  return std::nullopt;
}

std::optional<uint64_t> Cgroup::processor_limit() const {
  return tightest_in(processor_, [this](const std::string& folder) {
    if (!processor_.is_version_2) {
      const std::optional<uint64_t> quota = read_number(folder + "/cpu.cfs_quota_us");
      return quota ? processors_for(quota, read_number(folder + "/cpu.cfs_period_us")) : std::nullopt;
    }
    const std::string text = read_file(folder + "/cpu.max").value_or("");
    std::string_view rest = text;
    const std::string_view quota = take_until(rest, ' ');
    return processors_for(number_in(quota), number_in(rest));
  });
}

bool Cgroup::is_container() const {
  return (is_read_only(memory_) && is_read_only(processor_)) || memory_limit() || processor_limit();
}

}  // namespace ijen
