#include "runtime/loading/packages.h"

#include <algorithm>

#include "object/known.h"
#include "runtime/loading/loader.h"
#include "thread/root_table.h"

namespace ijen {
namespace {

constinit std::atomic<bool> module_system_finished = false;

bool contains(const std::vector<const Module*>& modules, const Module& module) {
  return std::find(modules.begin(), modules.end(), &module) != modules.end();
}

void erase_dead(std::vector<const Module*>& modules) {
  std::erase_if(modules, [](const Module* module) { return module->loader().is_dead(); });
}

Module& module_for_unclaimed_package(Loader& loader) {
  return loader.is_boot() && !java_base().object() ? java_base() : loader.modules().unnamed;
}

}  // namespace

Module::~Module() {
  if (object_ != nullptr) weak_roots().remove(object_);
}

Ref<> Module::object() const {
  if (object_ != nullptr) return barrier::load_weak(object_);
  return loader_.is_boot() ? nullptr : known::ClassLoader_unnamedModule.get(loader_.object());
}

void Module::bind(Ref<> object, bool is_open, std::string version, std::string location) {
  object_ = (loader_.is_built_in() ? strong_roots() : weak_roots()).add(object);
  is_open_ = is_open;
  version_ = std::move(version);
  location_ = std::move(location);
  known::Module_vm_module.set(object, reinterpret_cast<int64_t>(this));
}

bool Module::reads(const Module& other) const {
  if (!is_named() || &other == this || &other == &java_base()) return true;
  return (reads_unnamed_ && !other.is_named()) || contains(reads_, other);
}

void Module::add_read(const Module* other) {
  if (other == nullptr) {
    reads_unnamed_ = true;
  } else if (!reads(*other)) {
    reads_.push_back(other);
  }
}

void Module::forget_dead_modules() { erase_dead(reads_); }

bool Package::is_exported_to(const Module& reader) const {
  if (exported_to_all || module == &reader || module->is_open() || !module->is_named()) return true;
  return (exported_to_unnamed && !reader.is_named()) || contains(friends, reader);
}

Package* LoaderModules::find(std::string_view name) {
  const auto found = packages.find(name);
  return found != packages.end() ? &found->second : nullptr;
}

Package& LoaderModules::add(std::string_view name, Module& module) {
  return packages.emplace(copy_text(module.loader().space(), name), Package{&module}).first->second;
}

Package& LoaderModules::find_or_add(std::string_view name) {
  Package* package = find(name);
  return package != nullptr ? *package : add(name, module_for_unclaimed_package(unnamed.loader()));
}

void LoaderModules::forget_dead_modules() {
  if (named.empty()) return;
  for (const auto& module : named) module->forget_dead_modules();
  for (auto& [name, package] : packages) erase_dead(package.friends);
}

Module& java_base() {
  static auto* const module = new Module(Loader::boot(), "java.base");
  return *module;
}

Module& module_for_package(Loader& loader, std::string_view package) {
  const Package* known = loader.modules().find(package);
  return known != nullptr ? *known->module : module_for_unclaimed_package(loader);
}

bool is_module_system_finished() { return module_system_finished; }
void finish_module_system() { module_system_finished = true; }

std::string_view copy_text(Arena& arena, std::string_view text) {
  char* copy = arena.make_array<char>(text.size() + 1);
  text.copy(copy, text.size());
  return {copy, text.size()};
}

}  // namespace ijen
