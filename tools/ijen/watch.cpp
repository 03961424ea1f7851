// `ijen watch`: serves the page in tools/ijen/page, and the other commands' reports for it.
#include <fmt/core.h>

#include <csignal>
#include <cstdio>
#include <deque>
#include <mutex>

#include "ijen/flame_graph.h"
#include "ijen/input/bad_input.h"
#include "ijen/loaders.h"
#include "ijen/recent_profiles.h"
#include "ijen/report.h"
#include "ijen/server.h"
#include "ijen/startup.h"
#include "ijen/why.h"

extern "C" const char ijen_page_html[], ijen_page_style[], ijen_page_script[], ijen_page_charts[], ijen_flame_style[];

namespace ijen::tool {
namespace {

constexpr size_t kSamplesKept = 600;
constexpr const char* kJsonType = "application/json; charset=utf-8";
constexpr const char* kScriptType = "application/javascript; charset=utf-8";

struct WatchedVm {
  int64_t pid = 0;
  std::string command;
  std::string address;
  IJEN_FIELDS(IJEN_FIELD(pid), IJEN_FIELD(command), IJEN_FIELD(address))
};

// The latest reports of memory, so that a page that is opened late or again has a past.
class Samples {
 public:
  void add(std::string json) {
    const std::lock_guard locked(mutex_);
    if (kept_.size() == kSamplesKept) kept_.pop_front();
    kept_.push_back(std::move(json));
    ++count_;
  }

  // For a page that has seen the first `seen`.
  std::string after(size_t seen) const {
    const std::lock_guard locked(mutex_);
    std::string list;
    for (size_t number = std::max(seen, count_ - kept_.size()); number < count_; ++number) {
      list.append(list.empty() ? "" : ",").append(kept_[kept_.size() - (count_ - number)]);
    }
    return fmt::format(R"({{"count":{},"samples":[{}]}})", count_, list);
  }

 private:
  mutable std::mutex mutex_;
  std::deque<std::string> kept_;
  size_t count_ = 0;
};

std::optional<PrivateServer::Reply> serve_page(const LiveVm& vm, const Samples& samples, RecentProfiles& profiles,
                                               const std::string& path, const std::string& query) {
  using Reply = PrivateServer::Reply;
  if (path.empty()) return Reply{"text/html; charset=utf-8", ijen_page_html};
  if (path == "page.css") return Reply{"text/css; charset=utf-8", std::string(ijen_page_style) + ijen_flame_style};
  if (path == "page.js") return Reply{kScriptType, ijen_page_script};
  if (path == "chart.js") return Reply{kScriptType, ijen_page_charts};
  if (path == "flame.js") return Reply{kScriptType, flame_script()};
  if (path == "profile") return Reply{kJsonType, json_of(FlameGraph{"", query, profiles.of(query)})};
  if (path == "vm") return Reply{kJsonType, json_of(WatchedVm{vm.pid(), command_of(vm.pid()), ""})};
  if (path == "samples") return Reply{kJsonType, samples.after(std::strtoull(query.c_str(), nullptr, 10))};
  if (path == "leaks") return Reply{kJsonType, vm.ask("Ijen.leaks", "")};
  if (path == "loaders") return Reply{kJsonType, json_of(tree_of_loaders(Journal::of(vm)))};
  if (path == "why") return Reply{kJsonType, json_of(explain_class(Journal::of(vm), query, false))};
  if (path != "startup") return std::nullopt;
  const Journal journal = Journal::of(vm);
  return Reply{kJsonType, json_of(analyze_startup(journal, end_of_startup(journal), 0))};
}

void show_address(const WatchedVm& watched, const Request& /*request*/) {
  print_line(fmt::format("Watching process {} until it ends, or until Ctrl-C, at", watched.pid));
  print_line(watched.address, Style::Heading);
}

}  // namespace

int run_watch(const Request& request) {
  const LiveVm vm(request.target);
  Samples samples;
  RecentProfiles profiles(vm);
  auto sample = [&] { samples.add(vm.ask("Ijen.memory -quick", "")); };
  sample();
  std::signal(SIGPIPE, SIG_IGN);
  const PrivateServer server(request.port, [&](const std::string& path, const std::string& query) {
    return serve_page(vm, samples, profiles, path, query);
  });
  present(request, WatchedVm{vm.pid(), command_of(vm.pid()), server.address()}, show_address);
  std::fflush(stdout);
  for (;;) {
    sleep(1);
    profiles.stop_unwanted();
    try {
      sample();
    } catch (const BadInput&) {
      // One that is only stopped may go on.
      if (vm.has_ended()) break;
    }
  }
  if (!request.json) print_line(fmt::format("Process {} has ended.", vm.pid()));
  return 0;
}

}  // namespace ijen::tool
