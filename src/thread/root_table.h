// References that belong to no thread: the VM's own, and JNI's global ones.
#pragma once

#include <vector>

#include "base/futex.h"
#include "object/ref.h"

namespace ijen {

// A place keeps its address until it is removed. The caller is a running thread.
class RootTable {
 public:
  Ref<>* add(Ref<> object);
  void remove(Ref<>* place);
  // At a safepoint.
  void visit(RefVisitor visit);

 private:
  static constexpr size_t kBlockSize = 256;

  Mutex mutex_;
  std::vector<Ref<>*> blocks_;
  std::vector<Ref<>*> free_;
};

RootTable& strong_roots();
// A place here becomes null when its object is phantom reachable at most. Read it with barrier::load_weak.
RootTable& weak_roots();

}  // namespace ijen
