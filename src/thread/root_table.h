// References that belong to no thread: the VM's own, and JNI's global ones.
#pragma once

#include <vector>

#include "base/striped.h"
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

  // Threads take free places from these and give them back there. The common list gives and takes a batch at a time.
  struct Spares {
    Mutex<LockRank::SpareRoots> mutex;
    std::vector<StoredRef*> places;
  };
  static constexpr size_t kBatchSize = 32;

  void refill(Spares& spares);

  Striped<Spares> spares_;
  Mutex<LockRank::Leaf> mutex_;     // For the rest.
  std::vector<StoredRef*> blocks_;  // In order of address.
  std::vector<StoredRef*> free_;
};

RootTable& strong_roots();
// A place here becomes null when its object is phantom reachable at most. Read it with barrier::load_weak.
RootTable& weak_roots();

}  // namespace ijen
