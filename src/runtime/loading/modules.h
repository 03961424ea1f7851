// The VM's copy of the module graph, for access checks and for finding boot classes.
#pragma once

#include <string>
#include <vector>

#include "object/class.h"
#include "thread/handle.h"

namespace ijen {

class Module {
 public:
  bool is_named() const;
  std::string_view name() const;
  std::string_view version() const;  // May be empty.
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
