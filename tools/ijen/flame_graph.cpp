#include "ijen/flame_graph.h"

#include <fmt/core.h>

#include <algorithm>

#include "explain/spelling.h"
#include "ijen/report.h"

extern "C" const char ijen_flame_html[], ijen_flame_style[], ijen_flame_script[], ijen_page_style[];
extern "C" const char ijen_d3_hierarchy[], ijen_d3_selection[];

namespace ijen::tool {
namespace {

// No name can then end the element, or open a comment in it.
std::string for_script_element(const std::string& json) {
  std::string safe;
  for (const char byte : json) safe += byte == '<' ? std::string_view("\\u003c") : std::string_view(&byte, 1);
  return safe;
}

// The format has no way to quote its two separators.
std::string collapsed_name(const service::ProfileFrame& frame) {
  std::string name = explain::printable(shown_name(frame));
  std::ranges::replace(name, ';', ':');
  return name;
}

}  // namespace

std::string shown_name(const service::ProfileFrame& frame) {
  return frame.kind == service::frame_kind::kThread ? "[" + frame.name + "]" : frame.name;
}

std::string flame_script() {
  return fmt::format("{}\n{}\n{}", ijen_d3_hierarchy, ijen_d3_selection, ijen_flame_script);
}

std::string flame_page(const FlameGraph& graph) {
  return fmt::format(fmt::runtime(ijen_flame_html), fmt::arg("style", std::string(ijen_page_style) + ijen_flame_style),
                     fmt::arg("script", flame_script()), fmt::arg("profile", for_script_element(json_of(graph))));
}

std::string collapsed_stacks(const service::ProfileReport& stacks) {
  std::vector<std::string> names;
  for (const service::ProfileFrame& frame : stacks.frames) names.push_back(collapsed_name(frame));
  std::string text;
  for (const service::ProfileNode& leaf : stacks.nodes) {
    if (leaf.weight == 0) continue;
    std::vector<int64_t> path = {leaf.frame};
    for (int64_t at = leaf.parent; at != service::kNoParent; at = stacks.nodes[at].parent)
      path.push_back(stacks.nodes[at].frame);
    for (; !path.empty(); path.pop_back()) text.append(names[path.back()]).append(path.size() > 1 ? ";" : " ");
    text += fmt::format("{}\n", leaf.weight);
  }
  return text;
}

}  // namespace ijen::tool
