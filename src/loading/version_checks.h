// What a redefinition may change: the code of methods, the constant pool, and attributes that do not shape the class.
#pragma once

#include "classfile/class_file.h"

namespace ijen {

enum class VersionFault : uint8_t {
  None,
  Format,
  ClassFileVersion,
  Name,
  Verification,
  Memory,
  Hierarchy,
  ClassModifiers,
  ClassAttribute,
  Fields,
  MethodAdded,
  MethodDeleted,
  MethodModifiers,
};

VersionFault compare_versions(const ClassFile& old_file, const ClassFile& new_file);

}  // namespace ijen
