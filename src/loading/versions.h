// Giving a class a new version: another file, with methods, slots and constants of its own.
//
// The Class stays where it is, with its fields, mirror and dispatch indexes. What it had before moves to a copy, its
// `previous_version`, for the frames and the resolutions that are under way. Versions are freed with their class.
#pragma once

#include "classfile/parser.h"
#include "loading/version_checks.h"
#include "thread/handle.h"

namespace ijen {

struct NextVersion {
  Class* klass;
  OwnedClassFile file = nullptr;
  Handle<ObjectArray> constants = {};
  bool is_trusted = false;     // The JDK has written it for a class of its own, and it need not even be verifiable.
  std::string complaint = {};  // More about a fault, if there is more.
};

// Links the class, and does all that can fail. It leaves handles, and no exception.
VersionFault prepare_version(Thread& thread, NextVersion& next, Bytes bytes);
// At a safepoint. The old methods are superseded, and still have their entries.
void install_version(NextVersion& next);

// Marks the methods whose code is not as in that file, for which no intrinsic may then stand.
void mark_rewritten_methods(Class& klass, const ClassFile& original);

}  // namespace ijen
