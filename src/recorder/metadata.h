// The VM's events and the types of their fields, as this JDK describes them.
//
// Their ids and the order of their fields differ between JDKs, so the VM reads both from the JDK, and asks by name.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ijen::recorder {

struct Type;

struct TypeField {
  enum class Form : uint8_t { Byte, Short, Int, Long, Float, Double, Text, Constant, Struct, Array };

  std::string name;
  Form form;
  const Type* type = nullptr;  // Of a constant or a struct.
};

struct Type {
  int64_t id = 0;
  std::string full_name;
  std::vector<TypeField> fields;  // An event's start with its time, thread and stack trace, as far as it has those.
  bool has_thread = false;
  bool has_stack_trace = false;

  // What the running recordings ask of an event.
  std::atomic<bool> is_enabled = false;
  std::atomic<bool> wants_stack_trace = false;
  std::atomic<int64_t> threshold_nanos = 0;

  // Without its package.
  std::string_view name() const { return std::string_view(full_name).substr(full_name.rfind('.') + 1); }
};

// Before any of the rest. False if the JDK's description is missing or damaged.
bool load_metadata();

// By Type::name(). One that this JDK lacks has no fields, and is never enabled.
Type& type_named(std::string_view name);
Type* type_with_id(int64_t id);  // Null if there is none.

}  // namespace ijen::recorder
