// Reading the JDK's annotations for the VM.
#pragma once

#include "classfile/class_file.h"

namespace ijen {

// The `hint` bits in the body of a RuntimeVisibleAnnotations attribute. Nothing has checked it: damage there is for
// reflection to report, so here it only ends the search.
uint16_t read_hints(const ClassFile& file, Bytes annotations);
// The name that a field's @Contended gives. Empty if it gives none.
std::string_view contention_group(const ClassFile& file, const FieldInfo& field);

}  // namespace ijen
