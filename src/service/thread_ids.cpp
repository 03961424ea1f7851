#include "service/thread_ids.h"

#include <unordered_map>

#include "object/known.h"
#include "runtime/threads.h"

namespace ijen::service {

std::vector<Thread*> find_threads(Thread& self, std::span<Thread* const> threads, std::span<const int64_t> ids) {
  std::unordered_map<int64_t, Thread*> by_id;
  for (const int64_t id : ids) by_id[id] = id == 0 ? &self : nullptr;
  for (Thread* thread : threads) {
    if (!is_alive(*thread)) continue;
    const auto wanted = by_id.find(known::Thread_tid.get(thread->java.object));
    if (wanted != by_id.end()) wanted->second = thread;
  }
  std::vector<Thread*> found;
  found.reserve(ids.size());
  for (const int64_t id : ids) found.push_back(by_id[id]);
  return found;
}

}  // namespace ijen::service
