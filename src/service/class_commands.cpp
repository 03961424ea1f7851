// The commands about loaders, classes and their memory.
#include <algorithm>
#include <unordered_map>

#include "base/flags.h"
#include "journal/journal.h"
#include "loading/loader.h"
#include "object/known.h"
#include "service/commands.h"
#include "service/loader_census.h"
#include "service/pools.h"
#include "service/scale.h"
#include "thread/safepoint.h"

namespace ijen::service {
namespace {

// Trees are drawn without recursion, and no deeper than this on the page, since a program decides how deep they are.
constexpr size_t kWidestMargin = 600;

std::string name_lines(const std::string& margin, std::string_view label, const std::vector<std::string>& names) {
  if (names.empty()) return {};
  std::string text;
  for (const std::string& name : names) text += fmt::format("{}{:>20} {}\n", margin, text.empty() ? label : "", name);
  return text + fmt::format("{}{:>20} ({} class{})\n", margin, "", names.size(), names.size() == 1 ? "" : "es");
}

struct LoaderBranch {
  const CountedLoader* loader;
  std::string margin;
  size_t alike = 0;  // The further loaders that it stands for.
  bool is_last = false;
};

std::vector<LoaderBranch> branches_of(std::span<const CountedLoader> loaders, const CountedLoader& parent,
                                      const std::string& margin, bool folds) {
  std::vector<LoaderBranch> branches;
  std::unordered_map<std::string, size_t> leaves;
  for (const size_t index : parent.children) {
    const CountedLoader& child = loaders[index];
    if (folds && child.children.empty()) {
      const auto [first, is_new] = leaves.try_emplace(child.title(), branches.size());
      if (!is_new) {
        ++branches[first->second].alike;
        continue;
      }
    }
    branches.push_back({&child, margin});
  }
  if (!branches.empty()) branches.back().is_last = true;
  return branches;
}

Throws<std::string> loader_tree(Thread& thread, const CommandInput& input) {
  const std::vector<CountedLoader> loaders = count_loaders(thread);
  const bool shows_classes = input.is_on("show-classes"), is_verbose = input.is_on("verbose");
  const bool folds = input.is_on("fold") && !shows_classes && !is_verbose;
  std::string text;
  for (std::vector<LoaderBranch> undrawn = {{loaders.data(), "", 0, true}}; !undrawn.empty();) {
    const LoaderBranch branch = std::move(undrawn.back());
    undrawn.pop_back();
    const CountedLoader& loader = *branch.loader;
    if (!text.empty()) text += branch.margin + "|\n";
    text += fmt::format("{}+-- {}{}\n", branch.margin, loader.title(),
                        branch.alike != 0 ? fmt::format(" (+ {} more)", branch.alike) : "");
    const std::string margin = (branch.margin + (branch.is_last ? "      " : "|     ")).substr(0, kWidestMargin);
    const std::string detail_margin = margin + (loader.children.empty() ? " " : "|");
    if (is_verbose) {
      text += fmt::format("{0}{1:>20} {2:#018x}\n{0}{3:>20} {4:#018x}\n", detail_margin, "Loader Oop:", loader.address,
                          "Loader Data:", loader.record);
    }
    if (shows_classes) {
      text += name_lines(detail_margin, "Classes:", loader.classes.names) +
              name_lines(detail_margin, "Hidden Classes:", loader.hidden.names);
    }
    const std::vector<LoaderBranch> children = branches_of(loaders, loader, margin, folds);
    undrawn.insert(undrawn.end(), children.rbegin(), children.rend());
  }
  return text;
}

Throws<std::string> loader_statistics(Thread& thread, const CommandInput& /*input*/) {
  const std::vector<CountedLoader> loaders = count_loaders(thread);
  std::string text = "ClassLoader         Parent              CLD*               Classes   ChunkSz   BlockSz  Type\n";
  size_t classes = 0, bytes = 0, file_bytes = 0;
  auto add_row = [&](std::string_view start, const ClassTally& tally, std::string_view end) {
    text +=
        fmt::format("{:58}  {:6}  {:8}  {:8}  {}\n", start, tally.names.size(), tally.bytes(), tally.file_bytes, end);
    classes += tally.names.size();
    bytes += tally.bytes();
    file_bytes += tally.file_bytes;
  };
  for (const CountedLoader& loader : loaders) {
    add_row(fmt::format("{:#018x}  {:#018x}  {:#018x}", loader.address, loaders[loader.parent].address, loader.record),
            loader.classes, loader.type.empty() ? "<boot class loader>" : loader.type);
    if (!loader.hidden.names.empty()) add_row("", loader.hidden, " + hidden classes");
  }
  return text + fmt::format(
                    "Total = {:<50}  {:6}  {:8}  {:8}  \n"
                    "ChunkSz: All the memory of the loader's classes\n"
                    "BlockSz: The part of it that holds their class files\n",
                    loaders.size(), classes, bytes, file_bytes);
}

std::string usage_by_loader(std::span<const CountedLoader> loaders, Scale scale, bool shows_classes) {
  std::string text = "Usage per loader:\n";
  size_t number = 0;
  for (const CountedLoader& loader : loaders) {
    text += fmt::format("\n{:4}: {}: {} classes\n  Non-Class: {:>12} used\n      Class: {:>12} used\n", ++number,
                        loader.title(), loader.classes.names.size() + loader.hidden.names.size(),
                        scale.with_fraction(loader.classes.file_bytes + loader.hidden.file_bytes),
                        scale.with_fraction(loader.classes.arena_bytes + loader.hidden.arena_bytes));
    if (!shows_classes) continue;
    text += name_lines("", "Classes:", loader.classes.names) + name_lines("", "Hidden Classes:", loader.hidden.names);
  }
  return text + "\n";
}

Throws<std::string> metaspace_report(Thread& thread, const CommandInput& input) {
  const Scale scale = TRY(Scale::parse(thread, input.text("scale")));
  std::string text;
  if (!input.is_on("basic")) {
    const std::vector<CountedLoader> loaders = count_loaders(thread);
    if (input.is_on("show-loaders")) text += usage_by_loader(loaders, scale, input.is_on("show-classes"));
    size_t classes = 0;
    for (const CountedLoader& loader : loaders) classes += loader.classes.names.size() + loader.hidden.names.size();
    text += fmt::format("Total Usage - {} loaders, {} classes:\n\n", loaders.size(), classes);
  }
  const Usage both = usage_of(Pool::Metaspace), arenas = usage_of(Pool::ClassSpace);
  // Class files take as much as they need, and have no range of their own.
  const size_t files = both.used - std::min(both.used, arenas.used);
  auto size = [&](size_t bytes) { return scale.with_fraction(bytes); };
  text += fmt::format("Usage:\n  Non-class: {:>12} used.\n      Class: {:>12} used.\n       Both: {:>12} used.\n\n",
                      size(files), size(arenas.used), size(files + arenas.used));
  auto space = [&](std::string_view name, size_t reserved, size_t committed) {
    return fmt::format("{:>17}: {:>14} reserved, {:>13} committed.\n", name, size(reserved), size(committed));
  };
  text += "Virtual space:\n" + space("Non-class space", files, files) +
          space("Class space", arenas.max, arenas.committed) +
          space("Both", files + arenas.max, files + arenas.committed);
  return text + fmt::format("\nMaxMetaspaceSize: {}\nCompressedClassSpaceSize: {}\nInitial GC threshold: {}\n",
                            both.max == kNoLimit ? "unlimited" : size(both.max), size(arenas.max),
                            size(flags.MetaspaceSize));
}

std::string hierarchy_name(const Class& klass) {
  const Loader* loader = klass.loader;
  return klass.java_name() +
         (loader->is_boot() ? "/null" : fmt::format("/{:#018x}", reinterpret_cast<uintptr_t>(loader)));
}

std::string hierarchy_lines(const Class& klass, bool shows_interfaces) {
  std::string margin;
  for (const Class* above = klass.super; above != nullptr && margin.size() < kWidestMargin; above = above->super) {
    margin += "|  ";
  }
  std::string text = fmt::format("{}{}{}\n", margin.empty() ? "" : margin.substr(0, margin.size() - 2) + "--",
                                 hierarchy_name(klass), klass.is_interface() ? " (intf)" : "");
  if (!shows_interfaces) return text;
  for (const Class* declared : klass.interfaces())
    text += fmt::format("{}implements {} (declared intf)\n", margin, hierarchy_name(*declared));
  for (const Meta<Class> secondary : klass.secondaries()) {
    const bool is_declared = std::ranges::count(klass.interfaces(), secondary) != 0;
    if (secondary->is_interface() && !is_declared)
      text += fmt::format("{}implements {} (inherited intf)\n", margin, hierarchy_name(*secondary));
  }
  return text;
}

// At a safepoint.
std::string draw_hierarchy(const CommandInput& input) {
  std::unordered_map<const Class*, std::vector<const Class*>> subclasses;
  std::unordered_map<const Class*, bool> lineage;  // The named classes, which are true, and their ancestors.
  const std::string wanted = input.text("classname");
  for_each_space([&](ClassSpace& space) {
    for (const Class* klass = space.classes; klass != nullptr; klass = klass->next) {
      if (klass->file == nullptr || !is_published(*klass)) continue;
      subclasses[klass->super].push_back(klass);
      if (klass->java_name() != wanted) continue;
      lineage[klass] = true;
      for (const Class* above = klass->super; above != nullptr; above = above->super) lineage.try_emplace(above, false);
    }
  });
  const bool shows_interfaces = input.is_on("-i"), shows_subclasses = input.is_on("-s");
  std::string text;
  // With whether all its subclasses are wanted.
  std::vector<std::pair<const Class*, bool>> undrawn = {{loaded_class(KnownClass::Object), wanted.empty()}};
  while (!undrawn.empty()) {
    auto [klass, is_whole] = undrawn.back();
    undrawn.pop_back();
    const auto found = lineage.find(klass);
    if (!is_whole && found == lineage.end()) continue;
    is_whole = is_whole || (found->second && shows_subclasses);
    text += hierarchy_lines(*klass, shows_interfaces);
    for (const Class* below : subclasses[klass]) undrawn.emplace_back(below, is_whole);
  }
  return text;
}

Throws<std::string> class_hierarchy(Thread& thread, const CommandInput& input) {
  std::string text;
  at_safepoint(thread, "PrintClassHierarchy",
               [&](std::span<Thread* const> /*threads*/) { text = draw_hierarchy(input); });
  return text;
}

Throws<std::string> write_journal(Thread& thread, const CommandInput& input) {
  return journal_of_this_vm(thread, input.text("class"));
}

}  // namespace

// clang-format off
void add_class_commands(CommandTable& table) {
  table.push_back({"Ijen.journal", write_journal, "Gives the journal as lines of JSON, for the tool ijen.", "Medium: grows with the classes.",
                   kToMonitor, {optional_word("class", "Leaves out the classes of other names.")}, true});
  constexpr const char* kByClasses = "Medium: grows with the classes.";
  const CommandParameter show_classes = switch_option("show-classes", "Lists each loader's classes.");
  table.push_back({"VM.class_hierarchy", class_hierarchy, "Shows the classes as a tree.", kByClasses, kToMonitor,
                   {switch_option("-i", "Adds their interfaces."),
                    switch_option("-s", "Adds the subclasses of the class that is named."),
                    optional_word("classname", "Shows only this class and its superclasses.")}});
  table.push_back({"VM.classloader_stats", loader_statistics, "Shows each loader's count of classes and their bytes.",
                   kByClasses, kToMonitor});
  table.push_back({"VM.classloaders", loader_tree, "Shows the loaders as a tree.", kByClasses, kToMonitor,
                   {show_classes, switch_option("verbose", "Adds their addresses."),
                    switch_option("fold", "Shows childless loaders of one name and class as one.", true)}});
  table.push_back({"VM.metaspace", metaspace_report, "Shows the memory of classes.", kByClasses, kToMonitor,
                   {switch_option("basic", "Shows only the totals, and stops no thread."),
                    switch_option("show-loaders", "Adds each loader's share."), show_classes,
                    text_option("scale", "The unit: 1, KB, MB, GB or dynamic.", "dynamic")}});
}
// clang-format on

}  // namespace ijen::service
