#include "loading/modules.h"

#include <algorithm>

#include "classfile/descriptor.h"
#include "library/packages.h"
#include "loading/keep.h"
#include "loading/loader.h"
#include "loading/packages.h"
#include "runtime/exceptions.h"
#include "runtime/strings.h"

namespace ijen {
namespace {

std::string text_or_empty(Ref<> string) { return string ? to_utf8(string) : std::string(); }

std::string package_name(Ref<> string) {
  std::string name = to_utf8(string);
  std::replace(name.begin(), name.end(), '.', '/');
  return name;
}

// Null for a named module that has not been defined.
Module* find_module(Ref<> object) {
  if (!is_instance(object, KnownClass::Module)) return nullptr;
  if (const int64_t bound = known::Module_vm_module.get(object)) return reinterpret_cast<Module*>(bound);
  if (known::Module_name.get(object)) return nullptr;
  Loader& loader = Loader::of(known::Module_loader.get(object));
  const Locked locked(loader.mutex());
  return &loader.modules().unnamed;
}

Throws<Module*> module_argument(Thread& thread, Handle<> object, std::string_view role) {
  if (!object) return raise(thread, JavaError::NullPointer, "{} is null", role);
  Module* module = find_module(object);
  if (module == nullptr) return raise(thread, JavaError::IllegalArgument, "{} is not valid", role);
  return module;
}

// Null if there is nothing to do, as the module exports everything anyway.
Throws<Package*> package_to_export(Thread& thread, Handle<> from, Handle<> package) {
  if (!package) return raise(thread, JavaError::NullPointer, "package is null");
  Module* module = TRY(module_argument(thread, from, "from_module"));
  if (!module->is_named() || module->is_open()) return nullptr;
  const std::string name = package_name(package);
  {
    const Locked locked(module->loader().mutex());
    Package* found = module->loader().modules().find(name);
    if (found != nullptr && found->module == module) return found;
  }
  return raise(thread, JavaError::IllegalArgument, "Package {} not found in from_module {}", name, module->name());
}

Throws<std::vector<std::string>> read_packages(Thread& thread, Loader& loader, std::string_view module_name,
                                               Handle<ObjectArray> packages) {
  const int count = packages ? packages->length() : 0;
  std::vector<std::string> names;
  names.reserve(count);
  for (int i = 0; i < count; ++i) {
    if (!is_instance(packages->at(i), KnownClass::String)) {
      return raise(thread, JavaError::IllegalArgument, "Bad package name");
    }
    const std::string& name = names.emplace_back(package_name(packages->at(i)));
    if (name.empty() || name.find_first_of(";[") != std::string::npos) {
      return raise(thread, JavaError::IllegalArgument, "Invalid package name: {} for module: {}", name, module_name);
    }
    if (!loader.is_boot() && !loader.is_platform() && packages::is_reserved_package(name)) {
      return raise(thread, JavaError::IllegalArgument,
                   "Class loader (instance of): {} tried to define prohibited package name: {}",
                   loader.object()->klass().java_name(), with_dots(name));
    }
  }
  return names;
}

// Empty if the loader can take the module.
std::string find_conflict(LoaderModules& modules, const Module* early, std::string_view name,
                          std::span<const std::string> packages) {
  const bool taken = early != nullptr ? static_cast<bool>(early->object())
                                      : std::any_of(modules.named.begin(), modules.named.end(),
                                                    [&](const auto& module) { return module->name() == name; });
  if (taken) return fmt::format("Module {} is already defined", name);
  for (const std::string& package : packages) {
    const Package* existing = modules.find(package);
    if (existing == nullptr || existing->module == early) continue;
    if (!existing->module->is_named()) {
      return fmt::format("Package {} for module {} is already in the unnamed module defined to the class loader",
                         package, name);
    }
    return fmt::format("Package {} for module {} is already in another module, {}, defined to the class loader",
                       package, name, existing->module->name());
  }
  return {};
}

// For the classes that were made before the module's object.
void set_module_of_mirrors(const Module& module) {
  for_each_space([&](ClassSpace& space) {
    for (Class* klass = space.classes; klass != nullptr; klass = klass->next) {
      if (klass->module == &module) known::Class_module.set(klass->mirror, module.object());
    }
  });
}

}  // namespace

Throws<> define_module(Thread& thread, Handle<> module, bool is_open, Handle<> version, Handle<> location,
                       Handle<ObjectArray> packages) {
  if (!module) return raise(thread, JavaError::NullPointer, "Null module object");
  if (!is_instance(module, KnownClass::Module)) {
    return raise(thread, JavaError::IllegalArgument, "module is not an instance of type java.lang.Module");
  }
  const std::string name = text_or_empty(known::Module_name.get(module));
  if (name.empty()) return raise(thread, JavaError::IllegalArgument, "Module name cannot be null");
  Loader& loader = Loader::of(known::Module_loader.get(module));
  Module* early = name == java_base().name() ? &java_base() : nullptr;
  if (early != nullptr && !loader.is_boot()) {
    return raise(thread, JavaError::IllegalArgument, "Class loader must be the boot class loader");
  }
  if (loader.is_for_reflection()) {
    return raise(thread, JavaError::IllegalArgument, "Class loader is an invalid delegating class loader");
  }
  const std::vector<std::string> names = TRY(read_packages(thread, loader, name, packages));
  if (!loader.is_built_in()) TRY(keep_with_loader(thread, loader, module));

  std::string conflict;
  {
    const Locked locked(loading_mutex);
    LoaderModules& modules = loader.modules();
    conflict = find_conflict(modules, early, name, names);
    if (conflict.empty()) {
      Arena& arena = arena_for_modules(loader);
      Module& defined = early != nullptr ? *early : *arena.make<Module>(loader, name);
      modules.named.add(defined, arena);
      defined.bind(module, is_open, text_or_empty(version), text_or_empty(location));
      for (const std::string& package : names) modules.add(package, defined);
      if (early != nullptr) set_module_of_mirrors(defined);
      return {};
    }
  }
  return raise_text(thread, JavaError::IllegalState, conflict);
}

Throws<> set_boot_unnamed_module(Thread& thread, Handle<> module) {
  if (!module) return raise(thread, JavaError::NullPointer, "Null module object");
  if (known::Module_name.get(module)) {
    return raise(thread, JavaError::IllegalArgument, "boot loader's unnamed module's java.lang.Module has a name");
  }
  if (known::Module_loader.get(module)) {
    return raise(thread, JavaError::IllegalArgument, "Class loader must be the boot class loader");
  }
  const Locked locked(loading_mutex);
  Loader::boot().modules().unnamed.bind(module, true, {}, {});
  return {};
}

Throws<> add_reads(Thread& thread, Handle<> from, Handle<> to) {
  Module* reader = TRY(module_argument(thread, from, "from_module"));
  Module* other = nullptr;
  if (to) other = TRY(module_argument(thread, to, "to_module"));
  const Locked locked(loading_mutex);
  reader->add_read(other);
  return {};
}

Throws<> add_exports(Thread& thread, Handle<> from, Handle<> package, Handle<> to) {
  Module* reader = TRY(module_argument(thread, to, "to_module"));
  Package* exported = TRY(package_to_export(thread, from, package));
  const Locked locked(loading_mutex);
  if (exported != nullptr && !exported->is_exported_to(*reader))
    exported->friends.add(*reader, arena_for_modules(exported->module->loader()));
  return {};
}

Throws<> add_exports_to_all(Thread& thread, Handle<> from, Handle<> package) {
  Package* exported = TRY(package_to_export(thread, from, package));
  const Locked locked(loading_mutex);
  if (exported != nullptr) exported->exported_to_all = true;
  return {};
}

Throws<> add_exports_to_all_unnamed(Thread& thread, Handle<> from, Handle<> package) {
  Package* exported = TRY(package_to_export(thread, from, package));
  const Locked locked(loading_mutex);
  if (exported != nullptr) exported->exported_to_unnamed = true;
  return {};
}

// Empty if its classes were all generated, as proxies are. The JDK can make no Package of such a one.
static std::string_view location_of(const Package& package) {
  if (!package.has_classes) return {};
  return package.boot_location != nullptr ? package.boot_location : package.module->location();
}

std::vector<std::string> boot_packages() {
  const Locked locked(loading_mutex);
  std::vector<std::string> names;
  Loader::boot().modules().packages.for_each([&](const Package& package) {
    if (!package.name.empty() && !location_of(package).empty()) names.emplace_back(package.name.text());
  });
  return names;
}

std::string boot_package_location(std::string_view package) {
  const Locked locked(Loader::boot().mutex());
  const Package* found = Loader::boot().modules().find(package);
  return std::string(found != nullptr ? location_of(*found) : "");
}

}  // namespace ijen
