// A jfieldID is a Field's address, and a jmethodID that of a Method's first version.
//
// Agents keep IDs past the unloading of their classes, whose memory is used again. So the upper half of an ID has the
// serial of the member's class, and a stale ID names nothing.
#pragma once

#include <jni.h>

#include "object/class.h"

namespace ijen::jni {

inline constexpr int kSerialShift = 32;

template <class Member>
uintptr_t id_bits(Member& member) {
  return uintptr_t{member.holder->serial} << kSerialShift | Meta(&member).bits();
}
inline uint32_t address_in(const void* id) { return static_cast<uint32_t>(reinterpret_cast<uintptr_t>(id)); }
inline uint32_t serial_in(const void* id) { return reinterpret_cast<uintptr_t>(id) >> kSerialShift; }

inline jfieldID id_of(Field& field) { return reinterpret_cast<jfieldID>(id_bits(field)); }
inline jmethodID id_of(Method& method) { return reinterpret_cast<jmethodID>(id_bits(method.first_version())); }

// Null for an ID that is bad or stale. The method is the version at the ID's address. The caller is a running thread.
Field* living_field(jfieldID id);
Method* living_method(jmethodID id);

// For an ID that is trusted to be good.
inline Field& field_of(jfieldID id) { return *Meta<Field>::from_bits(address_in(id)); }
inline Method& method_of(jmethodID id) { return Meta<Method>::from_bits(address_in(id))->current(); }

}  // namespace ijen::jni
