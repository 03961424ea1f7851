// The numbers that an environment has put on objects. An object is found by its identity hash, and is held weakly.
#pragma once

#include <span>
#include <unordered_map>

#include "base/mutex.h"
#include "jvmti/env.h"

namespace ijen::jvmti {

// For running threads, so it is free at a safepoint. Nothing here reaches one.
class TagTable {
 public:
  static TagTable& of(Env& env);

  jlong get(Ref<> object);                            // 0 if it has none.
  void set(Thread& thread, Ref<> object, jlong tag);  // 0 removes it.
  void for_each(FunctionRef<void(Ref<> object, jlong tag)> visit);
  std::vector<jlong> remove_dead();
  void clear();

 private:
  struct Entry {
    StoredRef* place;
    jlong tag;
  };
  using Entries = std::unordered_multimap<uint32_t, Entry>;

  Entries::iterator find(Ref<> object);

  Mutex<LockRank::AgentTables> mutex_;
  Entries entries_;
};

}  // namespace ijen::jvmti
