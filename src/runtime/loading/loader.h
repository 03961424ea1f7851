// The VM's side of a class loader: its namespace, its modules and the memory of its classes.
#pragma once

#include <string>

#include "object/class.h"
#include "thread/handle.h"

namespace ijen {

// A Loader lives as long as its Java object, so whoever uses one across a safepoint holds that object or one of its
// classes.
class Loader {
 public:
  static Loader& boot();
  // Of a java.lang.ClassLoader, made on first use; null gives the boot loader. No safepoint.
  static Loader& of(Ref<> object);

  Handle<> object() const;  // Null for the boot loader.
  bool is_boot() const;
  bool is_platform() const;
  // The boot, platform and application loaders, which never die.
  bool is_built_in() const;
  // As error messages have it: 'bootstrap', 'app' or com.example.Loader @1b6d3586.
  std::string name_and_id() const;

  // A class that this loader defined or is recorded as having initiated, or null. No safepoint.
  Class* find(Name name) const;
};

// Once initPhase3 has made it; null before.
Loader* system_loader();
void set_system_loader(Loader& loader);

}  // namespace ijen
