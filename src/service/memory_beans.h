// The Java objects that stand for pools, managers and their figures.
#pragma once

#include "service/pools.h"
#include "thread/handle.h"

namespace ijen::service {

// Each is made on first use, and kept.
Throws<Ref<>> bean_of(Thread& thread, Pool pool);
Throws<Ref<>> bean_of(Thread& thread, Manager manager);

// The reverse. Any other object raises IllegalArgumentException.
Throws<Pool> pool_of_bean(Thread& thread, Handle<> bean);
Throws<Manager> manager_of_bean(Thread& thread, Handle<> bean);
Throws<heap::Collector> collector_of_bean(Thread& thread, Handle<> bean);

Throws<Ref<>> new_memory_usage(Thread& thread, const Usage& usage);
// Fills a MemoryUsage[] in the order of shown_pools().
Throws<> store_usages(Thread& thread, Handle<ObjectArray> array, const PerPool<Usage>& usages);

}  // namespace ijen::service
