// Deriving a class from bytes (JVMS 5.3.5).
#pragma once

#include <optional>

#include "classfile/parser.h"
#include "loading/loader.h"

namespace ijen {

struct Definition {
  Bytes bytes;                           // Outside the heap.
  OwnedClassFile* parsed = nullptr;      // In place of the bytes; it is taken over. See cached_classes.h.
  std::optional<std::string_view> name;  // With slashes, if the caller expects one.
  std::string_view source;               // For the log and the journal; may be empty.
  Handle<> protection_domain;

  // For Lookup.defineClass and Lookup.defineHiddenClass.
  Class* lookup = nullptr;
  Handle<> class_data;
  bool hidden = false;
  bool nestmate = false;
  bool lives_with_loader = true;
  bool privileged = false;

  // For the boot loader's own loading, where a thread that loses a race takes the winner's class.
  enum class Origin : uint8_t { Program, Image, Patch, AppendedPath };
  Origin origin = Origin::Program;
};

// The class is loaded and not yet linked. Nothing but the caller keeps a hidden class that does not live with its
// loader, so the caller roots its mirror before the next safepoint.
Throws<Class*> define_class(Thread& thread, Loader& loader, const Definition& definition);

}  // namespace ijen
