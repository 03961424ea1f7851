// Each loader's packages and modules. Changing a module or an export needs all of loading_mutex. For the rest, the
// loader's own stripe is enough.
#pragma once

#include "loading/modules.h"
#include "loading/name_table.h"

namespace ijen {

struct Package {
  Name name;  // With slashes.
  Meta<Module> module;
  bool has_classes = false;
  bool exported_to_all = false;
  bool exported_to_unnamed = false;
  const char* boot_location = nullptr;  // The folder or jar, for a package on the boot loader's appended path.
  ModuleSet friends = {};

  bool is_exported_to(const Module& reader) const;
};

struct LoaderModules {
  explicit LoaderModules(Loader& loader) : unnamed(loader, {}) {}
  ~LoaderModules();

  Package* find(std::string_view name) const { return packages.find(Name(name)); }
  // It may be there already.
  Package& add(std::string_view name, Module& module);
  // One that no module has claimed is added to the unnamed module.
  Package& find_or_add(std::string_view name);
  // With loading_mutex or at a safepoint.
  void forget_dead_modules();

  Module unnamed;
  ModuleSet named;
  NameTable<Package> packages;
};

Arena& arena_for_modules(Loader& loader);

// It exists before the JDK defines it, and until then holds every package of the boot loader.
Module& java_base();

// The module that a class of that package belongs to, or would.
Module& module_for_package(Loader& loader, std::string_view package);

bool is_module_system_finished();

// Ends in a zero, and lasts as long as the arena.
std::string_view copy_text(Arena& arena, std::string_view text);

}  // namespace ijen
