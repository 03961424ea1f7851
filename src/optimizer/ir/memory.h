// How the IR describes an access to memory.
//
// Its *addressing* says how its inputs make an address. Its *alias* says which other accesses may touch the same
// memory. Its *order* (object/memory_order.h) says what other threads may see. The passes move and merge only plain
// accesses, and carry nothing that they know of memory past any other. A back end chooses its barriers by the order.
#pragma once

#include <cstddef>
#include <cstdint>

#include "classfile/basic_type.h"
#include "object/class.h"
#include "object/memory_order.h"

namespace ijen::ir {

// The comments give the inputs. The node's `value` is added to each, as an offset in bytes.
enum class Addressing : uint8_t {
  Field,     // (object)
  Element,   // (array, index)
  Pointer,   // (the Address of an array, index)
  Raw,       // (object or null, offset), as Unsafe has it
  Metadata,  // (pointer into metaspace)
  Thread,    // (), for a field of the running Thread
};

constexpr size_t input_count(Addressing addressing) {
  switch (addressing) {
    case Addressing::Thread: return 0;
    case Addressing::Field:
    case Addressing::Metadata: return 1;
    default: return 2;
  }
}

// Each field has an alias of its own, and so have the elements of each type of array. Accesses with two different such
// aliases never touch the same memory. Three more aliases are for accesses that do not fit this scheme.
namespace alias {

// The memory never changes, like an array's length.
inline constexpr uint32_t kImmutable = 0;
// The node may write any memory, as a call may.
inline constexpr uint32_t kAnything = 1;
// The graph does not show all writes of the memory, since the VM makes some or its address is computed. So it is read
// anew each time.
inline constexpr uint32_t kUnstable = 2;

// Bytes and booleans share one, since the same instructions serve both.
constexpr uint32_t of_elements(BasicType type) {
  return static_cast<uint32_t>(type == BasicType::Boolean ? BasicType::Byte : type);
}

inline uint32_t of_field(const Field& field) { return Meta(&field).bits(); }

// Null if it is not the alias of a field.
inline const Field* field_of(uint32_t alias) {
  return alias >= metaspace::kLowest ? Meta<const Field>::from_bits(alias).get() : nullptr;
}

}  // namespace alias

}  // namespace ijen::ir
