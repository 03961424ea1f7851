// What Class.getModifiers gives.
#pragma once

#include "object/class.h"

namespace ijen {

// A nested class's are those of its source, which only InnerClasses has.
inline int32_t source_modifiers(const Class& klass) {
  const ClassFile* file = klass.file;
  if (file == nullptr) return klass.flags;
  const Name name = file->name();
  for (int i = 0; i < file->inner_class_count(); ++i) {
    const InnerClassInfo entry = file->inner_class(i);
    if (entry.inner != PoolIndex::None && file->class_name(entry.inner) == name) return entry.flags & ~acc::kSuper;
  }
  return klass.flags & ~acc::kSuper;
}

}  // namespace ijen
