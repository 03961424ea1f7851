#include "ijen/loaders.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "explain/spelling.h"
#include "ijen/report.h"
#include "library/table.h"

namespace ijen::tool {
namespace {

constexpr size_t kMostSources = 5, kMostAlike = 3;
constexpr int64_t kDeepestIndent = 20;

std::map<explain::LoaderId, LoaderNode> count_classes(const Journal& journal) {
  std::set<std::pair<explain::LoaderId, std::string_view>> gone;
  for (const explain::UnloadRecord& unload : journal.unloads) gone.emplace(unload.loader, unload.name);
  std::map<explain::LoaderId, std::map<std::string, SourceShare>> shares;
  if (!journal.image.classes.empty())
    shares[0]["the boot image"] = {"", std::ssize(journal.image.classes), journal.image.bytes};
  for (const explain::ClassRecord& record : journal.classes) {
    if (gone.contains({record.loader, record.name}) && !gone.contains({record.loader, ""})) continue;
    SourceShare& share = shares[record.loader][record.source];
    ++share.classes;
    share.bytes += record.bytes;
  }

  std::map<explain::LoaderId, LoaderNode> nodes;
  for (const explain::LoaderRecord& record : journal.loaders) {
    LoaderNode& node = nodes[record.id] = {record};
    node.unloaded = gone.contains({record.id, ""});
    for (const auto& [source, share] : shares[record.id]) {
      node.sources.push_back({source, share.classes, share.bytes});
      node.classes += share.classes;
      node.bytes += share.bytes;
    }
    std::ranges::stable_sort(node.sources, std::greater(), &SourceShare::bytes);
    for (const std::string& place : record.path) {
      if (!shares[record.id].contains(place) && !place.empty()) node.sources.push_back({place});
    }
  }
  return nodes;
}

void mark_alike(std::vector<LoaderNode>& nodes) {
  auto kind_of = [](const LoaderNode& node) {
    return std::tie(node.parent, node.class_name, node.name, node.path, node.closed, node.unloaded);
  };
  for (size_t i = 1; i < nodes.size(); ++i) {
    const bool is_leaf = i + 1 == nodes.size() || nodes[i + 1].depth <= nodes[i].depth;
    nodes[i].is_like_previous = is_leaf && kind_of(nodes[i]) == kind_of(nodes[i - 1]);
  }
}

std::string indent_of(const LoaderNode& node) { return std::string(2 * std::min(node.depth, kDeepestIndent), ' '); }

void add_loader_rows(const LoaderNode& node, size_t most_sources, Table& table) {
  const bool title_has_class = node.class_name.empty() || node.title.starts_with(node.class_name);
  table.add({std::to_string(node.classes), explain::bytes_text(node.bytes),
             fmt::format("{}{}{}{}", indent_of(node), node.title, title_has_class ? "" : ", a " + node.class_name,
                         node.unloaded ? " (unloaded)"
                         : node.closed ? " (closed)"
                                       : "")},
            node.closed && !node.unloaded ? Style::Alarm : Style::Plain);
  for (size_t i = 0; i < node.sources.size() && i < most_sources; ++i) {
    const SourceShare& share = node.sources[i];
    table.add({"", "",
               fmt::format("{}  - {} ({})", indent_of(node), share.source.empty() ? "generated" : share.source,
                           share.classes)},
              Style::Faint);
  }
  if (node.sources.size() > most_sources) {
    table.add({"", "", fmt::format("{}  - and {} more", indent_of(node), node.sources.size() - most_sources)},
              Style::Faint);
  }
}

void show_loaders(const LoaderTree& tree, const Request& request) {
  const std::vector<LoaderNode>& nodes = tree.loaders;
  Table table({">Classes", ">Bytes", "Loader, and its sources"});
  for (size_t i = 0; i < nodes.size(); ++i) {
    add_loader_rows(nodes[i], request.all ? SIZE_MAX : kMostSources, table);
    size_t alike = 0;
    SourceShare sum;
    for (size_t next = i + 1; !request.all && next < nodes.size() && nodes[next].is_like_previous; ++next, ++alike) {
      sum.classes += nodes[next].classes;
      sum.bytes += nodes[next].bytes;
    }
    if (alike < kMostAlike) continue;
    table.add({std::to_string(sum.classes), explain::bytes_text(sum.bytes),
               fmt::format("{}and {} more like it", indent_of(nodes[i]), alike)});
    i += alike;
  }
  table.print();
}

}  // namespace

LoaderTree tree_of_loaders(const Journal& journal) {
  std::map<explain::LoaderId, LoaderNode> unplaced = count_classes(journal);
  std::multimap<explain::LoaderId, explain::LoaderId> children;
  for (const bool takes_reflection : {false, true}) {
    for (const auto& [id, node] : unplaced) {
      if ((node.class_name == known::java_name_of(KnownClass::DelegatingClassLoader)) == takes_reflection)
        children.emplace(node.parent, id);
    }
  }
  LoaderTree tree;
  // The boot loader is the first root. Another is one whose parent is missing, or in a cycle.
  while (!unplaced.empty()) {
    for (std::vector<std::pair<explain::LoaderId, int64_t>> due{{unplaced.begin()->first, 0}}; !due.empty();) {
      const auto [id, depth] = due.back();
      due.pop_back();
      auto node = unplaced.extract(id);
      if (!node) continue;
      tree.loaders.emplace_back(std::move(node.mapped())).depth = depth;
      for (auto [first, child] = children.equal_range(id); child != first;)
        due.emplace_back((--child)->second, depth + 1);
    }
  }
  mark_alike(tree.loaders);
  return tree;
}

int run_loaders(const Request& request) {
  present(request, tree_of_loaders(Journal::of(request.target)), show_loaders);
  return 0;
}

}  // namespace ijen::tool
