// Classes as the collector sees them, and the end of their lives. HeapClient says when each is called.
#pragma once

#include "object/class.h"

namespace ijen {

void visit_permanent_classes(RefVisitor mark);
void visit_class_references(RefVisitor update);
bool has_dead_classes(FunctionRef<bool(Ref<>)> is_alive);

// Gives each class whose mirror is dead the trait kDead, and takes it and its loader, if that is dead, out of every
// table. If there was any, calls `forget` once, for those above who point at classes, and then frees them: the class
// file, each method's frame map, and the arena.
void unload_classes(FunctionRef<bool(Ref<>)> is_alive, FunctionRef<void()> forget);

}  // namespace ijen
