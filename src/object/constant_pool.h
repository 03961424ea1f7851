// The constant pool of one version of a class.
//
// An index means something only in the class file that it came from, and the class may be redefined at any safepoint.
// So whatever keeps an index across one, as resolution does, keeps this with it.
#pragma once

#include "object/class.h"

namespace ijen {

struct ConstantPool {
  ConstantPool(Class& klass) : owner(klass), file(*klass.file) {}  // As it is now.
  ConstantPool(Class& klass, const ClassFile& version) : owner(klass), file(version) {}
  explicit ConstantPool(const Method& method) : owner(*method.holder), file(method.file()) {}

  // The record that has this pool's slots, constants and failures. Good until the next safepoint.
  Class& version() const {
    Class* record = &owner;
    while (record->file != &file) [[unlikely]] record = record->previous_version;
    return *record;
  }
  Slot& slot(PoolIndex index) const { return version().slot(index); }
  Ref<ObjectArray> constants() const { return version().constants.as<ObjectArray>(); }

  Class& owner;
  const ClassFile& file;
};

}  // namespace ijen
