#include "service/vm_options.h"

#include "base/arena.h"
#include "base/flags.h"
#include "base/hotspot_flags.h"
#include "runtime/exceptions.h"
#include "thread/safepoint.h"

namespace ijen::service {
namespace {

// The flags that were changed after the start. Written at a safepoint.
constinit bool was_changed[static_cast<size_t>(Flag::Count)] = {};

Flag id_of(const FlagInfo& flag) { return static_cast<Flag>(&flag - flag_table().data()); }

// The VM reads these afresh at each use.
bool is_manageable(Flag id) {
  return id == Flag::MinHeapFreeRatio || id == Flag::MaxHeapFreeRatio || id == Flag::ShowCodeDetailsInExceptionMessages;
}

template <class T>
T& field_of(Flags& values, const FlagInfo& flag) {
  return *reinterpret_cast<T*>(reinterpret_cast<char*>(&values) + flag.offset);
}

decltype(VmOption::value) value_of(const FlagInfo& flag) {
  switch (flag.type) {
    case FlagType::Bool: return field_of<bool>(flags, flag);
    case FlagType::Int: return int64_t{field_of<int>(flags, flag)};
    case FlagType::Uint: return int64_t{field_of<unsigned>(flags, flag)};
    case FlagType::Double: return field_of<double>(flags, flag);
    case FlagType::Text:
    case FlagType::Lines: {
      const char* text = field_of<const char*>(flags, flag);
      return text != nullptr ? text : "";
    }
    default: return field_of<int64_t>(flags, flag);
  }
}

OptionOrigin origin_of(const FlagInfo& flag) {
  if (was_changed[static_cast<size_t>(id_of(flag))]) return OptionOrigin::Management;
  if (flags.is_set(id_of(flag))) return OptionOrigin::CommandLine;
  const bool is_default = flag_value_text(flags, flag) == flag_value_text(Flags(), flag);
  return is_default ? OptionOrigin::Default : OptionOrigin::Ergonomic;
}

// Libraries read these to work out the size of an object or the kind of VM. No option changes them.
std::vector<VmOption> fixed_options() {
  return {
      {"CompressedClassSpaceSize", static_cast<int64_t>(metaspace::capacity())},
      {"ConcGCThreads", int64_t{0}},
      {"HeapDumpPath", ""},
      {"ObjectAlignmentInBytes", int64_t{kObjectAlignment}},
      {"ParallelGCThreads", int64_t{0}},
      {"SegmentedCodeCache", false},
      {"TieredCompilation", false},
      {"UseBiasedLocking", false},
      {"UseCompressedClassPointers", true},
      {"UseCompressedOops", true},
      {"UseSharedSpaces", false},
      {"UseTLAB", true},
  };
}

// A feature that Ijen lacks is off, and one that it cannot turn off is on.
std::optional<VmOption> option_for_missing_feature(const HotSpotFlag& flag) {
  if (flag.support == FlagSupport::Tuning) return std::nullopt;
  if (flag.type == FlagType::Bool) return VmOption{flag.name, flag.support == FlagSupport::LacksOff};
  if (flag.type == FlagType::Text || flag.type == FlagType::Lines) return VmOption{flag.name, ""};
  return std::nullopt;
}

// Checks and changes in one step, or two threads could each pass the check and together break the constraint.
bool try_change(Thread& thread, const FlagInfo& flag, int64_t value) {
  bool is_allowed = false;
  at_safepoint(thread, [&](std::span<Thread* const> /*threads*/) {
    auto assign = [&](Flags& values) {
      if (flag.type == FlagType::Bool) {
        field_of<bool>(values, flag) = value != 0;
      } else {
        field_of<uint64_t>(values, flag) = value;
      }
    };
    Flags trial = flags;
    assign(trial);
    is_allowed = trial.MinHeapFreeRatio <= trial.MaxHeapFreeRatio;
    if (!is_allowed) return;
    assign(flags);
    was_changed[static_cast<size_t>(id_of(flag))] = true;
  });
  return is_allowed;
}

}  // namespace

std::vector<VmOption> all_options() {
  std::vector<VmOption> options;
  for (const FlagInfo& flag : flag_table()) {
    options.push_back({flag.name, value_of(flag), origin_of(flag), is_manageable(id_of(flag))});
  }
  for (const VmOption& option : fixed_options()) options.push_back(option);
  for (const HotSpotFlag& flag : hotspot_flag_table()) {
    if (const std::optional<VmOption> option = option_for_missing_feature(flag)) options.push_back(*option);
  }
  return options;
}

std::optional<VmOption> find_option(std::string_view name) {
  for (const VmOption& option : all_options()) {
    if (option.name == name) return option;
  }
  return std::nullopt;
}

Throws<> change_option(Thread& thread, std::string_view name, int64_t value) {
  for (const FlagInfo& flag : flag_table()) {
    if (flag.name != name || !is_manageable(id_of(flag))) continue;
    if (static_cast<uint64_t>(value) < flag.range.min || static_cast<uint64_t>(value) > flag.range.max) {
      return raise(thread, JavaError::IllegalArgument, "{} error: must have value in range [{}...{}]", name,
                   flag.range.min, flag.range.max);
    }
    if (try_change(thread, flag, value)) return {};
    return raise(thread, JavaError::IllegalArgument, "{} error: value violates its flag's constraint.", name);
  }
  return raise(thread, JavaError::IllegalArgument, "VM Option \"{}\" is not writeable", name);
}

}  // namespace ijen::service
