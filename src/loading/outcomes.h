// What a class remembers beyond its slots and constants: its nest host, and failures that must be repeated.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "loading/class_origin.h"
#include "object/class.h"
#include "thread/thread.h"

namespace ijen {

// Names what failed: a pool entry, an invokedynamic, or the linking of the class.
enum class Attempt : uint32_t { Linking = 0 };
constexpr Attempt attempt_at(PoolIndex index) { return Attempt{static_cast<uint16_t>(index)}; }
constexpr Attempt attempt_at_call_site(uint32_t slot) { return Attempt{slot + 0x10000}; }

// Only the description of a throwable is kept, since its backtrace would keep other loaders alive.
struct SavedThrowable {
  Class* type = nullptr;  // Of the boot loader.
  std::optional<std::string> message;
};

struct SavedError {
  SavedThrowable error;
  SavedThrowable cause;
};

// Few classes have any of this. It needs the mutex of the class's loader.
struct RareOutcomes {
  std::unordered_map<Attempt, SavedError> errors;
  std::unordered_map<PoolIndex, Value> plain_constants;  // Dynamic constants that are primitive or null.
  std::string nest_error;
  // In the first version of a class that has been redefined; see jdk/annotation_pool.h.
  std::vector<std::pair<const ClassFile*, PoolIndex>> later_constants;
  StoredRef* initialization_error = nullptr;  // A weak root; the mirror keeps the object.
};

struct ClassExtras {
  Meta<Class> nest_host;
  std::atomic<RareOutcomes*> rare;
  ClassOrigin origin;
};

ClassExtras& extras_of(Class& klass);
RareOutcomes& rare_outcomes_of(Class& klass);  // With the mutex of its loader.
void free_outcomes(Class& klass);

// Null if the class has none.
inline RareOutcomes* find_rare_outcomes(const Class& klass) {
  const ClassExtras* extras = klass.extras.acquire();
  return extras != nullptr ? extras->rare.load(std::memory_order_acquire) : nullptr;
}

// Raises the error of an earlier attempt, if it left one.
Throws<> repeat_failure(Thread& thread, Class& klass, Attempt attempt);

// Threads may race to resolve a reference, and the first to finish decides for all (JVMS 5.4.3). These two settle
// that. Their callbacks run with the loader's mutex, and when they succeed the reference has its result.

// Calls `publish` unless another thread has failed. It must leave alone a result that is there already.
Throws<> settle_success(Thread& thread, Class& klass, Attempt attempt, FunctionRef<void()> publish);
// An exception is pending, and is remembered if it is a LinkageError. It is dropped if another thread `has_succeeded`.
Throws<> settle_failure(Thread& thread, Class& klass, Attempt attempt, FunctionRef<bool()> has_succeeded);

// "java.lang.Error: message", without running Java code.
std::string describe_throwable(Ref<> throwable);

}  // namespace ijen
