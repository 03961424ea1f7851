// The -XX flags. flags.def gives each its field in `flags`, its parser, its range and its help text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/bits.h"

namespace ijen {

// HotSpot's types, which its messages name. Giving a `Lines` flag again adds a line to it.
enum class FlagType : uint8_t { Bool, Int, Intx, Uint, Uintx, Uint64, Size, Double, Text, Lines };

namespace flag_value {
using Bool = bool;
using Int = int;
using Intx = int64_t;
using Uint = unsigned;
using Uintx = uint64_t;
using Uint64 = uint64_t;
using Size = size_t;
using Double = double;
using Text = const char*;  // Null unless set.
using Lines = const char*;
}  // namespace flag_value

enum class Flag : uint8_t {
#define FLAG(name, type, initial, range, help) name,
#include "base/flags.def"
#undef FLAG
  Count
};

enum class FlagSource : uint8_t { None, CommandLine, Environment, FlagsFile };

struct Flags {
#define FLAG(name, type, initial, range, help) flag_value::type name = initial;
#include "base/flags.def"
#undef FLAG

  // Whether an option gave the flag its value.
  bool is_set(Flag flag) const { return source_of(flag) != FlagSource::None; }
  FlagSource source_of(Flag flag) const { return given[static_cast<size_t>(flag)]; }
  void mark_set(Flag flag) { given[static_cast<size_t>(flag)] = source; }

  FlagSource source = FlagSource::CommandLine;  // Of the option that is being read.
  FlagSource given[static_cast<size_t>(Flag::Count)] = {};
};

// Written while the VM starts, and only read after that.
extern constinit Flags flags;

struct FlagRange {
  uint64_t min;
  uint64_t max;

  bool operator==(const FlagRange&) const = default;
};

// Rows hold their text and no pointers, so that the table needs no relocation when libjvm.so is loaded.
struct FlagInfo {
  char name[40];
  char help[100];
  FlagType type;
  uint16_t offset;  // In `Flags`.
  FlagRange range;
};

// In the order of `Flag`.
std::span<const FlagInfo> flag_table();

const char* flag_type_name(FlagType type);
std::string flag_value_text(const Flags& values, const FlagInfo& flag);

struct FlagError {
  bool unknown;  // No flag has the name, so the option may be ignored on request.
  std::string message;
};

// Applies "+Name", "-Name" or "Name=value". HotSpot's other flags are checked for form, and may draw a warning.
std::optional<FlagError> set_flag(std::string_view setting);

// A decimal or 0x number with an optional k, m, g or t.
std::optional<uint64_t> parse_size(std::string_view text);
std::optional<double> parse_double(std::string_view text);

}  // namespace ijen
