// A profile as a tree of calls, in which each stack is a path from a root. The VM and the tool ijen both build these.
#pragma once

#include <map>
#include <unordered_map>

#include "service/tool_reports.h"

namespace ijen::service {

class CallTree {
 public:
  // Each of these two adds it unless it is there, and gives its number.
  int64_t frame(std::string name, const std::string& kind) {
    const auto [found, is_new] = frame_numbers_.try_emplace({name, kind}, report.frames.size());
    if (is_new) report.frames.push_back({std::move(name), kind});
    return found->second;
  }
  int64_t node(int64_t parent, int64_t frame) {
    const auto [found, is_new] = node_numbers_.try_emplace((parent + 1) << 32 | frame, report.nodes.size());
    if (is_new) report.nodes.push_back({parent, frame});
    return found->second;
  }

  void count(int64_t node, int64_t samples, int64_t weight) {
    report.nodes[node].samples += samples;
    report.nodes[node].weight += weight;
  }

  ProfileReport report;

 private:
  std::map<std::pair<std::string, std::string>, int64_t> frame_numbers_;
  std::unordered_map<int64_t, int64_t> node_numbers_;
};

}  // namespace ijen::service
