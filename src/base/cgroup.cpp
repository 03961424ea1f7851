#include "base/cgroup.h"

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

}  // namespace

Cgroup Cgroup::of_this_process() { return {read_file("/proc/self/cgroup").value_or(""), "/sys/fs/cgroup"}; }

std::optional<uint64_t> Cgroup::memory_limit() const {
  return tightest_limit("memory", [](const std::string& folder, bool is_version_2) {
    // Past memory.high the kernel only slows the process down.
    if (is_version_2) return read_number(folder + "/memory.max");
    const std::optional<uint64_t> limit = read_number(folder + "/memory.limit_in_bytes");
    return limit < kUnlimitedInVersion1 ? limit : std::nullopt;
  });
}

std::optional<uint64_t> Cgroup::processor_limit() const {
  return tightest_limit("cpu", [](const std::string& folder, bool is_version_2) {
    if (!is_version_2) {
      const std::optional<uint64_t> quota = read_number(folder + "/cpu.cfs_quota_us");
      return quota ? processors_for(quota, read_number(folder + "/cpu.cfs_period_us")) : std::nullopt;
    }
    const std::string text = read_file(folder + "/cpu.max").value_or("");
    std::string_view rest = text;
    const std::string_view quota = take_until(rest, ' ');
    return processors_for(number_in(quota), number_in(rest));
  });
}

std::optional<uint64_t> Cgroup::tightest_limit(std::string_view controller, LimitReader read_limit) const {
  // A line is "id:controllers:path". Version 2 names no controllers, and has those that no other line claims.
  std::optional<std::string_view> path;
  std::string_view hierarchy;
  for (std::string_view line : split(membership_, '\n')) {
    take_until(line, ':');
    const std::string_view names = take_until(line, ':');
    const std::vector<std::string_view> controllers = split(names, ',');
    if (controllers.empty()) path = line;
    if (std::find(controllers.begin(), controllers.end(), controller) != controllers.end()) {
      path = line;
      hierarchy = names;
      break;
    }
  }
  if (!path) return std::nullopt;

  const bool is_version_2 = hierarchy.empty();
  std::string folder = is_version_2 ? mount_ : mount_ + "/" + std::string(controller);
  // Controllers that share a hierarchy are mounted under their joint name, to which there is not always a link.
  if (!is_version_2 && access(folder.c_str(), F_OK) != 0) folder = mount_ + "/" + std::string(hierarchy);

  // Every enclosing group's limit applies. Going down from the root also finds the limit of a container that has
  // its own group mounted there, while the path is still the host's.
  std::optional<uint64_t> tightest = read_limit(folder, is_version_2);
  for (const std::string_view group : split(*path, '/')) {
    folder.append("/").append(group);
    const std::optional<uint64_t> limit = read_limit(folder, is_version_2);
    if (limit && (!tightest || *limit < *tightest)) tightest = limit;
  }
  return tightest;
}

}  // namespace ijen
