// Telling Java listeners of collections and of thresholds that pools have crossed.
//
// A collection queues its events at its safepoint, and the daemon "Notification Thread" delivers them. That thread
// starts with the first listener or threshold. Allocation never checks a threshold: pools shrink only in collections,
// so comparing there misses no crossing, and a periodic look by the daemon reports it in good time.
#pragma once

#include "service/pools.h"
#include "thread/handle.h"

namespace ijen::service {

enum class Threshold : uint8_t {
  Usage,            // Reported once, and again only after the pool has been below it.
  CollectionUsage,  // Reported for every collection that leaves the pool at or above it.
};

// `sensor` is the sun.management.Sensor that stands for the threshold.
Throws<> set_sensor(Thread& thread, Pool pool, Threshold kind, Handle<> sensor);
// 0 turns it off. Gives the previous one.
size_t set_threshold(Pool pool, Threshold kind, size_t bytes);

Throws<> set_collection_notifications(Thread& thread, heap::Collector collector, bool enabled);

// For the collector: before it frees memory, and after a collection.
void check_usage_thresholds();
void notify_of_collection(const CollectionReport& report);

}  // namespace ijen::service
