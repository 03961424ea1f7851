// What the heap needs of the rooms after it, which own the classes, the interned strings and the compiled code.
#pragma once

#include "base/function_ref.h"
#include "object/ref.h"
#include "thread/thread.h"

namespace ijen {

// All but give_back_native_memory() are called at a safepoint.
class HeapClient {
 public:
  // The mirrors of classes that cannot be unloaded. They are shown for marking alone; visit_class_references() updates
  // them. Mirrors are old, so a young collection needs neither.
  virtual void visit_permanent_classes(RefVisitor mark) = 0;
  // Once a marking knows what lives, and before anything moves. Dead objects are not looked at again.
  virtual void unload_classes(FunctionRef<bool(Ref<>)> is_alive) = 0;
  // Where old objects move: each living Class's `mirror` and `constants`, exactly once.
  virtual void visit_class_references(RefVisitor update) = 0;
  // Weak places besides weak_roots(), exactly once. `update` makes a dead one null.
  virtual void visit_weak_tables(RefVisitor update) = 0;
  // The same, where only young objects move or die. It may skip a place that has once been found not to be young.
  virtual void visit_young_weak_tables(RefVisitor update, FunctionRef<bool(Ref<>)> is_young) = 0;
  // At the end of a snapshot's marking: the weak constants of code that may have run, which reads them with no barrier.
  virtual void visit_constants_of_live_code(FunctionRef<bool(Ref<>)> is_alive, RefVisitor mark) = 0;
  // On the heap's own thread, when the process has become idle.
  virtual void give_back_native_memory(Thread& thread) = 0;

 protected:
  ~HeapClient() = default;
};

}  // namespace ijen
