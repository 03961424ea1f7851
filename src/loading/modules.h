// The VM's copy of the module graph, for access checks and for finding boot classes.
#pragma once

#include <string>
#include <vector>

#include "object/class.h"
#include "thread/handle.h"

namespace ijen {

class Module;

// It grows in an arena, and reuses the places of those that it has forgotten.
class ModuleSet {
 public:
  const Meta<Module>* begin() const { return members_; }
  const Meta<Module>* end() const { return begin() + size_; }
  bool contains(const Module& module) const;
  void add(Module& module, Arena& arena);
  void forget_dead_modules();

 private:
  Meta<Meta<Module>> members_;
  uint32_t size_ = 0;
  uint32_t capacity_ = 0;
};

// It lives in metaspace, as long as its loader.
class Module {
 public:
  Module(Loader& loader, std::string_view name);
  ~Module();
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  bool is_named() const { return !name_.empty(); }
  std::string_view name() const { return name_; }
  std::string_view version() const { return version_; }    // May be empty.
  std::string_view location() const { return location_; }  // May be empty.
  Loader& loader() const { return loader_; }
  // The java.lang.Module. Null for those of the boot loader until the JDK has made them.
  Ref<> object() const;

  // The rest is for loading/, and needs loading_mutex.
  void bind(Ref<> object, bool is_open, std::string_view version, std::string_view location);
  StoredRef*& root() { return object_; }
  bool is_open() const { return is_open_; }
  bool reads(const Module& other) const;
  void add_read(Module* other);  // Null stands for all unnamed modules.
  void forget_dead_modules();
  bool has_agent_code = false;

 private:
  Loader& loader_;
  std::string_view name_;
  std::string_view version_;
  std::string_view location_;
  StoredRef* object_ = nullptr;  // A weak root, unless the loader is built in.
  ModuleSet reads_;
  bool is_open_ = false;
  bool reads_unnamed_ = false;
};

// What the JDK's calls of the same purpose do, with their checks. Modules are java.lang.Module objects and packages
// are Java strings with dots.
Throws<> define_module(Thread& thread, Handle<> module, bool is_open, Handle<> version, Handle<> location,
                       Handle<ObjectArray> packages);
Throws<> set_boot_unnamed_module(Thread& thread, Handle<> module);
Throws<> add_reads(Thread& thread, Handle<> from, Handle<> to);  // To all unnamed modules, if `to` is null.
Throws<> add_exports(Thread& thread, Handle<> from, Handle<> package, Handle<> to);
Throws<> add_exports_to_all(Thread& thread, Handle<> from, Handle<> package);
Throws<> add_exports_to_all_unnamed(Thread& thread, Handle<> from, Handle<> package);

// The packages in which the boot loader has defined a class, with slashes.
std::vector<std::string> boot_packages();
// Where one of them comes from: "jrt:/module" or a path. Empty for any other.
std::string boot_package_location(std::string_view package);

// Until this is called, after initPhase2, the boot loader finds only the classes of java.base.
void finish_module_system();

}  // namespace ijen
