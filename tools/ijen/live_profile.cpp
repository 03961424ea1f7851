#include "ijen/live_profile.h"

#include <fmt/core.h>

#include <algorithm>

#include "ijen/input/bad_input.h"
#include "ijen/json_reader.h"

namespace ijen::tool {
namespace {

int64_t usual_interval(const std::string& event) {
  if (event == "cpu") return 4'000'000;
  if (event == "wall") return 10'000'000;
  return event == "alloc" ? 256 * 1024 : 0;
}

bool is_tree(const service::ProfileReport& report) {
  return std::ranges::all_of(report.nodes, [&](const service::ProfileNode& node) {
    return node.parent < &node - report.nodes.data() && node.frame >= 0 && node.frame < std::ssize(report.frames);
  });
}

}  // namespace

LiveProfile::LiveProfile(const LiveVm& vm, const std::string& event, std::optional<int64_t> interval) : vm_(vm) {
  if (std::ranges::count(service::kProfileEvents, event) == 0)
    throw BadInput(fmt::format("there is no event '{}'; choose cpu, wall, alloc or lock", event));
  id_ = ask(fmt::format("-event={} -interval={}", event, interval.value_or(usual_interval(event)))).id;
}

LiveProfile::~LiveProfile() {
  try {
    if (id_ != 0 && !vm_.has_ended()) stop_and_fetch();
  } catch (const BadInput&) {  // NOLINT(bugprone-empty-catch): the VM then ends it by itself.
  }
}

service::ProfileReport LiveProfile::ask(const std::string& arguments) const {
  service::ProfileReport report;
  if (!read_report(vm_.ask("Ijen.profile " + arguments, ""), report) || !is_tree(report))
    throw BadInput("the VM's answer is malformed");
  return report;
}

service::ProfileReport LiveProfile::fetch() { return ask(fmt::format("-id={}", id_)); }

service::ProfileReport LiveProfile::stop_and_fetch() { return ask(fmt::format("-id={} -stop", std::exchange(id_, 0))); }

void add_stacks(service::CallTree& tree, const service::ProfileReport& stacks, bool by_thread) {
  std::vector<int64_t> frames;
  for (const service::ProfileFrame& frame : stacks.frames) frames.push_back(tree.frame(frame.name, frame.kind));
  std::vector<int64_t> parents;  // By the number of a node of `stacks`: what its children go under.
  for (const service::ProfileNode& node : stacks.nodes) {
    const bool is_thread = node.parent == service::kNoParent;
    const bool is_merged = is_thread && !by_thread;
    parents.push_back(service::kNoParent);
    if (is_merged && node.weight == 0) continue;
    const int64_t added = tree.node(is_thread ? service::kNoParent : parents[node.parent], frames[node.frame]);
    tree.count(added, node.samples, node.weight);
    if (!is_merged) parents.back() = added;
  }
  tree.report.nanos += stacks.nanos;
}

}  // namespace ijen::tool
