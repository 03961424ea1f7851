// What JVMTI has gained since JDK 17. These are numbers here, since the VM may be compiled with that JDK's jvmti.h.
#pragma once

#include <jvmti.h>

namespace ijen::jvmti {

inline constexpr auto kErrorUnsupportedOperation = static_cast<jvmtiError>(73);

inline constexpr auto kVirtualThreadStart = static_cast<jvmtiEvent>(87),
                      kVirtualThreadEnd = static_cast<jvmtiEvent>(88);
// Two of HotSpot's extensions, under the numbers that agents take them to have.
inline constexpr auto kVirtualThreadUnmount = static_cast<jvmtiEvent>(47),
                      kVirtualThreadMount = static_cast<jvmtiEvent>(48);
using ThreadCallback = jvmtiEventThreadStart;

// The functions that take reserved places of the table. The specification counts from 1.
template <class Function>
Function*& later_function(jvmtiInterface_1_& table, int number) {
  return reinterpret_cast<Function**>(&table)[number - 1];
}
inline constexpr int kClearAllFramePops = 67, kSuspendAllVirtualThreads = 118, kResumeAllVirtualThreads = 119;

}  // namespace ijen::jvmti
