// The table of C functions through which the JDK's libmanagement and libmanagement_ext call the VM.
#pragma once

#include "jdk/exports.h"

namespace ijen::service {

// In the order that the libraries of JDK 17 expect.
enum class Entry : uint8_t {
  GetVersion = 2,
  GetOptionalSupport,
  GetThreadInfo,
  GetMemoryPools,
  GetMemoryManagers,
  GetMemoryPoolUsage,
  GetPeakMemoryPoolUsage,
  GetOneThreadAllocatedMemory,
  GetThreadAllocatedMemory,
  GetMemoryUsage,
  GetLongAttribute,
  GetBoolAttribute,
  SetBoolAttribute,
  GetLongAttributes,
  FindMonitorDeadlockedThreads,
  GetThreadCpuTime,
  GetVMGlobalNames,
  GetVMGlobals,
  GetInternalThreadTimes,
  ResetStatistic,
  SetPoolSensor,
  SetPoolThreshold,
  GetPoolCollectionUsage,
  GetGCExtAttributeInfo,
  GetLastGCStat,
  GetThreadCpuTimeWithKind,
  GetThreadCpuTimesWithKind,
  DumpHeap,
  FindDeadlockedThreads,
  SetVMGlobal,
  GetTotalThreadAllocatedMemory,
  DumpThreads,
  SetGCNotificationEnabled,
  GetDiagnosticCommands,
  GetDiagnosticCommandInfo,
  GetDiagnosticCommandArgumentsInfo,
  ExecuteDiagnosticCommand,
  SetDiagnosticFrameworkNotificationEnabled,
  Count
};

// From JDK 21 on, one function comes earlier, and all after its new place have moved up by one.
size_t slot_of(Entry entry);

class ManagementTable {
 public:
  // `function` is a native as jdk/entry.h describes them.
  template <auto function>
  void set(Entry entry) {
    set_c_function(entry, &CFunction<function>::call);
  }
  template <class Result, class... Parameters>
  void set_c_function(Entry entry, Result (*function)(JNIEnv*, Parameters...)) {
    functions_[slot_of(entry)] = reinterpret_cast<void*>(function);
  }

 private:
  template <auto function>
  struct CFunction;

  template <class Result, class... Parameters, Result (*function)(Thread&, Parameters...)>
  struct CFunction<function> {
    static auto call(JNIEnv* env, entry::CType<Parameters>... given) { return from_native<function>(env, given...); }
  };

  void* functions_[static_cast<size_t>(Entry::Count) + 1] = {};
};

void add_memory_functions(ManagementTable& table);
void add_thread_functions(ManagementTable& table);
void add_thread_info_functions(ManagementTable& table);
void add_option_functions(ManagementTable& table);
void add_command_functions(ManagementTable& table);

}  // namespace ijen::service
