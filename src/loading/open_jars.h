// Reading from a java.util.jar.JarFile without running its code.
//
// The search uses the JarFile's own copy of the directory, and the reading its own descriptor. So the result is what
// Java code would get at this moment, whatever has happened to the jar's path since it was opened.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/digest.h"
#include "thread/handle.h"

namespace ijen {

struct JarSearch {
  // Unsure is for what only the JDK should decide: a signed or versioned entry, zip64, a jar that is not quite open.
  enum class Outcome : uint8_t { Absent, Found, Unsure };

  Outcome outcome;
  bool is_deflated = false;
  int64_t header_position = 0;
  uint32_t stored_size = 0;
  uint32_t size = 0;
  uint32_t crc = 0;
};

// The name is ASCII, and is that of a file. No safepoint.
JarSearch search_jar(Ref<> jar_file, std::string_view name);

// Stands for the data of an entry that was found, as long as the jar's file is unchanged. See identity_of().
std::optional<Digest> identity_of_entry(Thread& thread, Handle<> jar_file, const JarSearch& entry);

// These two are for an entry that was found, and give false if it is damaged. The first leaves it deflated.
bool read_stored_bytes(Thread& thread, Handle<> jar_file, const JarSearch& entry, std::vector<uint8_t>& bytes);
Throws<bool> inflate_in_place(Thread& thread, Handle<> jar_file, uint32_t size, std::vector<uint8_t>& bytes);

}  // namespace ijen
