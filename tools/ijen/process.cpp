#include "ijen/process.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>

#include "base/os.h"
#include "base/settings.h"
#include "base/text.h"

namespace ijen::tool {
namespace {

std::string proc_file(int pid, std::string_view name) {
  return read_file(fmt::format("/proc/{}/{}", pid, name)).value_or("");
}

bool takes_value(std::string_view option) {
  constexpr std::string_view kOptions =
      "-cp -classpath --class-path -p --module-path --upgrade-module-path --add-modules --add-opens --add-exports "
      "--add-reads --patch-module --limit-modules --source";
  return std::ranges::count(split(kOptions, ' '), option) != 0;
}

}  // namespace

std::optional<ProcessStatus> ProcessStatus::of(int pid) {
  const std::string text = proc_file(pid, "status");
  if (text.empty()) return std::nullopt;
  ProcessStatus status{.inner_pid = pid};
  for (const std::string_view line : split(text, '\n')) {
    const std::vector<std::string_view> words = split(line, '\t');
    if (words.size() < 2) continue;
    auto number = [](std::string_view word, int base = 10) {
      return std::strtoull(std::string(word).c_str(), nullptr, base);
    };
    if (words[0] == "State:") {
      if (words[1][0] == 'Z' || words[1][0] == 'X') return std::nullopt;
      status.is_stopped = words[1][0] == 'T';
    } else if (words[0] == "Tgid:") {
      status.is_thread = std::cmp_not_equal(number(words[1]), pid);
    } else if (words[0] == "Uid:" && words.size() > 2) {
      status.user = static_cast<int64_t>(number(words[2]));  // The effective one.
      status.is_ours = status.user == geteuid();
    } else if (words[0] == "NSpid:") {
      status.inner_pid = static_cast<int64_t>(number(words.back()));
    } else if (words[0] == "SigCgt:") {
      status.catches_quit = (number(words[1], 16) >> (SIGQUIT - 1) & 1) != 0;
    }
  }
  return status;
}

bool runs_ijen(int pid) {
  const std::string mappings = proc_file(pid, "maps");
  for (std::string_view line : split(mappings, '\n')) {
    // After an upgrade, the file that has taken its place speaks for it.
    if (constexpr std::string_view kMark = " (deleted)"; line.ends_with(kMark)) line.remove_suffix(kMark.size());
    if (!line.ends_with("/libjvm.so") || line.find(" r-xp ") == std::string_view::npos) continue;
    if (proc_file(pid, fmt::format("root{}", line.substr(line.find('/')))).find(kVmName) != std::string::npos)
      return true;
  }
  return false;
}

bool has_option(int pid, std::string_view option) {
  if (std::ranges::count(split(proc_file(pid, "cmdline"), '\0'), option) != 0) return true;
  const std::string environment = proc_file(pid, "environ");
  return std::ranges::any_of(split(environment, '\0'), [&](std::string_view value) {
    const std::string_view name = take_until(value, '=');
    return (name == "JAVA_TOOL_OPTIONS" || name == "JDK_JAVA_OPTIONS" || name == "_JAVA_OPTIONS") &&
           std::ranges::count(split(value, ' '), option) != 0;
  });
}

std::string command_of(int pid) {
  const std::string line = proc_file(pid, "cmdline");
  const std::vector<std::string_view> words = split(line, '\0');
  if (words.empty()) return {};
  std::string command = std::filesystem::path(words[0]).filename();
  size_t first = 1;
  if (command == "java") {
    command.clear();
    while (first < words.size() && words[first].starts_with('-')) first += takes_value(words[first]) ? 2 : 1;
  }
  for (; first < words.size(); ++first) command.append(command.empty() ? "" : " ").append(words[first]);
  return command;
}

std::vector<int> running_vms() {
  std::vector<int> pids;
  for (const std::filesystem::directory_entry& entry : std::filesystem::directory_iterator("/proc")) {
    const int pid = std::atoi(entry.path().filename().c_str());
    const std::optional<ProcessStatus> status = pid > 0 ? ProcessStatus::of(pid) : std::nullopt;
    if (status && status->is_ours && runs_ijen(pid)) pids.push_back(pid);
  }
  std::ranges::sort(pids);
  return pids;
}

}  // namespace ijen::tool
