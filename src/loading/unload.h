// Classes as the collector sees them, and the end of their lives. HeapClient says when the first three are called.
#pragma once

#include <vector>

#include "loading/class_space.h"
#include "thread/safepoint.h"

namespace ijen {

using IsAlive = FunctionRef<bool(Ref<>)>;

void visit_permanent_classes(RefVisitor mark);
void visit_class_references(RefVisitor update);
bool has_dead_classes(IsAlive is_alive);

inline bool is_dead(const Class& klass, IsAlive is_alive) { return !is_permanent(klass) && !is_alive(klass.mirror); }

// The steps of unloading; tiering/unloading.h puts them together. Only the first needs a safepoint.

// From here on no list shows a dead class or loader: whoever comes to them first takes those out. `is_alive` must last
// until the classes are freed.
void begin_unloading(const IsAlive& is_alive);

struct DeadClasses {
  std::vector<Class*> classes;  // Each has the trait kDead.
  std::vector<Loader*> loaders;
};
// They have left every table of loading/, and the journal has been told.
DeadClasses take_dead_classes();
// The class files, each method's frame map, and the arenas. No thread may have a pointer to them any more.
void free_dead_classes(const DeadClasses& dead, const SafepointTurn* turn);

// For freeing a class or its code. Without a turn the caller is at a safepoint. With one, this keeps out a sampler,
// which may take any word on a stack for the address of one.
void while_no_stack_is_sampled(const SafepointTurn* turn, FunctionRef<void()> free);

}  // namespace ijen
