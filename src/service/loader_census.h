// The class loaders as a tree, with their classes and their memory. It is a copy, made at one safepoint.
#pragma once

#include <string>
#include <vector>

#include "thread/thread.h"

namespace ijen::service {

struct ClassTally {
  std::vector<std::string> names;
  size_t arena_bytes = 0;
  size_t file_bytes = 0;

  size_t bytes() const { return arena_bytes + file_bytes; }
};

struct CountedLoader {
  std::string name;  // Empty if it has none.
  std::string type;  // Empty for the boot loader.
  uintptr_t address = 0;
  uintptr_t record = 0;  // The address of its Loader; 0 if the VM has never been asked about it.
  size_t parent = 0;     // An index.
  std::vector<size_t> children;
  ClassTally classes;
  ClassTally hidden;  // The hidden classes that can be unloaded alone.

  // As "app", jdk.internal.loader.ClassLoaders$AppClassLoader.
  std::string title() const;
};

// The boot loader comes first, and every other after its parent.
std::vector<CountedLoader> count_loaders(Thread& thread);

}  // namespace ijen::service
