// What the VM asks of the operating system: clocks, small files, and its share of the machine.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace ijen {

int64_t monotonic_nanos();

// Since libjvm.so was loaded.
int64_t uptime_nanos();

enum class CpuTime : uint8_t { User, UserAndSystem };
// That of a thread of this process, by its kernel id, as a clockid_t.
int thread_cpu_clock(int32_t os_id, CpuTime kind = CpuTime::UserAndSystem);
// Of a thread of this process, by its kernel id; -1 if it has ended.
int64_t thread_cpu_nanos(int32_t os_id, CpuTime kind);

size_t installed_memory();
// MaxRAM if it is set; else the machine's memory, or the cgroup's limit if that is less.
size_t physical_memory();

// ActiveProcessorCount if it is set; else the processors that the affinity mask and the cgroup's quota allow.
int processor_count();

// With each %p replaced.
std::string with_process_id(std::string pattern);

std::optional<std::string> read_file(const std::string& path);

// Carries on after short writes and signals; false on an error.
bool write_fully(int descriptor, std::string_view bytes);

}  // namespace ijen
