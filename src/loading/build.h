// Making the mutable half of a class: its place in the hierarchy, its members and its mirror.
#pragma once

#include "object/known.h"
#include "thread/handle.h"

namespace ijen {

// A class may have this many superclasses. Each lists all its deep ancestors, so a chain costs the square of its
// length.
inline constexpr int kMaxSuperclasses = 4096;

// `draft` has what the definition says: file, name, id, flags, traits, loader, module, arena, superclass and
// interfaces. The result is complete but for its mirror, and nothing else knows of it yet. No safepoint.
Class& build_class(const Class& draft);

// Whether the method needs a place in a dispatch table.
bool is_dispatched(const ClassFile& file, const MethodInfo& method);
// With AllowEnhancedClassRedefinition, every table keeps this place empty.
inline constexpr int32_t kAddedMethodsIndex = 0;

// Puts a class in its own display.
void add_to_display(Class& klass, int depth);

// Lays out the statics, makes the mirror and enlists the class. Nothing keeps the mirror alive yet.
Throws<> create_mirror(Thread& thread, Class& klass);

// The first classes are made before Class is, and so without mirrors. This gives them theirs.
Throws<> create_first_mirrors(Thread& thread);

// The primitive classes and their arrays. Object, Cloneable and Serializable are loaded.
Throws<> create_primitive_classes(Thread& thread);

}  // namespace ijen
