// The roots that every collection has.
#pragma once

#include <span>

#include "heap/heap.h"
#include "heap/references.h"
#include "thread/root_table.h"

namespace ijen::heap {

struct Roots {
  std::span<Thread* const> threads;
  HeapClient& client;

  void visit_strong(RefVisitor visit) const {
    for (Thread* thread : threads) thread->visit_roots(visit);
    strong_roots().visit(visit);
    visit_pending_list(visit);
  }

  // After references have been processed: these are as weak as phantom references.
  void visit_weak(RefVisitor update) const {
    weak_roots().visit(update);
    client.visit_weak_tables(update);
  }
};

}  // namespace ijen::heap
