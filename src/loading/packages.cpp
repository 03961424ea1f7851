#include "loading/packages.h"

#include <algorithm>

#include "base/imaged.h"
#include "loading/loader.h"
#include "object/known.h"
#include "thread/root_table.h"

namespace ijen {
namespace {

constinit std::atomic<bool> module_system_finished = false;
IMAGED Module* the_java_base = nullptr;

Module& module_for_unclaimed_package(Loader& loader) {
  return loader.is_boot() && !java_base().object() ? java_base() : loader.modules().unnamed;
}

}  // namespace

bool ModuleSet::contains(const Module& module) const { return std::find(begin(), end(), &module) != end(); }

void ModuleSet::add(Module& module, Arena& arena) {
  if (size_ == capacity_) {
    capacity_ = std::max(2 * capacity_, 2U);
    auto* larger = arena.make_array<Meta<Module>>(capacity_);
    std::copy(begin(), end(), larger);
    members_ = larger;
  }
  members_.get()[size_++] = &module;
}

void ModuleSet::forget_dead_modules() {
  auto is_dead = [](const Module* module) { return module->loader().is_dead(); };
  const auto living = static_cast<uint32_t>(std::remove_if(members_.get(), members_ + size_, is_dead) - members_.get());
  if (living != size_) size_ = living;  // A write would copy a page of the boot image.
}

Module::Module(Loader& loader, std::string_view name)
    : loader_(loader), name_(name.empty() ? std::string_view() : copy_text(arena_for_modules(loader), name)) {}

Module::~Module() {
  if (object_ != nullptr) weak_roots().remove(object_);
}

Ref<> Module::object() const {
  if (object_ != nullptr) return barrier::load_weak(object_);
  return loader_.is_boot() ? nullptr : known::ClassLoader_unnamedModule.get(loader_.object());
}

void Module::bind(Ref<> object, bool is_open, std::string_view version, std::string_view location) {
  object_ = (loader_.is_built_in() ? strong_roots() : weak_roots()).add(object);
  is_open_ = is_open;
  version_ = copy_text(arena_for_modules(loader_), version);
  location_ = copy_text(arena_for_modules(loader_), location);
  known::Module_vm_module.set(object, reinterpret_cast<int64_t>(this));
}

bool Module::reads(const Module& other) const {
  if (!is_named() || &other == this || &other == &java_base()) return true;
  return (reads_unnamed_ && !other.is_named()) || reads_.contains(other);
}

void Module::add_read(Module* other) {
  if (other == nullptr) {
    reads_unnamed_ = true;
  } else if (!reads(*other)) {
    reads_.add(*other, arena_for_modules(loader_));
  }
}

void Module::forget_dead_modules() { reads_.forget_dead_modules(); }

bool Package::is_exported_to(const Module& reader) const {
  if (exported_to_all || module == &reader || module->is_open() || !module->is_named()) return true;
  return (exported_to_unnamed && !reader.is_named()) || friends.contains(reader);
}

LoaderModules::~LoaderModules() {
  for (Module* module : named) std::destroy_at(module);
}

Package& LoaderModules::add(std::string_view name, Module& module) {
  if (Package* existing = find(name)) return *existing;
  Arena& arena = arena_for_modules(module.loader());
  Package& package = *arena.make<Package>(Package{Name(copy_text(arena, name)), &module});
  packages.add(package, arena);
  return package;
}

Package& LoaderModules::find_or_add(std::string_view name) {
  Package* package = find(name);
  return package != nullptr ? *package : add(name, module_for_unclaimed_package(unnamed.loader()));
}

void LoaderModules::forget_dead_modules() {
  if (named.begin() == named.end()) return;
  for (Module* module : named) module->forget_dead_modules();
  packages.for_each([](Package& package) { package.friends.forget_dead_modules(); });
}

Arena& arena_for_modules(Loader& loader) { return loader.is_built_in() ? metaspace::permanent() : loader.space(); }

Module& java_base() {
  if (the_java_base == nullptr) [[unlikely]]
    the_java_base = metaspace::permanent().make<Module>(Loader::boot(), "java.base");
  return *the_java_base;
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
