// Where the platform or the application loader would find a class now, read from that loader's own state.
//
// Nothing about the class path is remembered, here or in the run cache. Class-Path attributes, relative entries and
// later additions are all in the list of what the loader has opened, and that is the list which is searched.
#pragma once

#include <optional>
#include <vector>

#include "classfile/parser.h"
#include "loading/loader.h"

namespace ijen {

struct ClassSource {
  Handle<> url;       // Of the code source.
  Handle<> jar_file;  // Null for a folder or the JDK's image.
  bool is_in_module = false;
  OwnedClassFile cached = nullptr;
  std::vector<uint8_t> bytes = {};  // Unless it is cached.
};

// Nothing if the loader would not define the class itself, or if there is any doubt. The handles are in `scope`.
Throws<std::optional<ClassSource>> find_class_source(Thread& thread, HandleScope& scope, Loader& loader,
                                                     Handle<> binary_name, Name name);

}  // namespace ijen
