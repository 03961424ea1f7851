// jdk.internal.perf.Perf: the counters that the class library keeps, and the way by which tools read any VM's.
#pragma once

#include <span>
#include <string>

#include "thread/thread.h"

namespace ijen {

// With the numbers that the JDK knows them by.
enum class CounterUnits : uint8_t { None = 1, Bytes, Ticks, Events, String, Hertz };
enum class CounterVariability : uint8_t { Constant = 1, Monotonic, Variable };

// It never goes away, and Java code changes its value at any time.
struct LibraryCounter {
  std::string name;
  CounterUnits units;
  CounterVariability variability;
  std::span<uint8_t> value;  // A long, unless it is a string.
  const LibraryCounter* older;
};

const LibraryCounter* newest_library_counter();

}  // namespace ijen
