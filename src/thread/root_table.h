// References that belong to no thread: the VM's own, and JNI's global ones.
#pragma once

#include <vector>

#include "base/mutex.h"
#include "object/ref.h"

namespace ijen {

// A place keeps its address until it is removed. The caller is a running thread, and uses the places through
// object/barrier.h or a Handle.
class RootTable {
 public:
  StoredRef* add(Ref<> object);
  void remove(StoredRef* place);
  bool contains(const StoredRef* place);  // Even if it has been removed.
  // The places that hold an object. Outside a safepoint, other threads may be adding and removing some.
  void visit(RefVisitor visit);

 private:
  static constexpr size_t kBlockSize = 256;

  Mutex<LockRank::Leaf> mutex_;
  std::vector<StoredRef*> blocks_;  // In order of address.
  std::vector<StoredRef*> free_;
};

RootTable& strong_roots();
// A place here becomes null when its object is phantom reachable at most. Read it with barrier::load_weak.
RootTable& weak_roots();

}  // namespace ijen
