#include "jni/member_ids.h"

namespace ijen::jni {
namespace {

// Metaspace stays mapped, so what a stale ID points at can be read.
template <class Record>
Record* readable_at(uint32_t address) {
  const bool is_readable = address % alignof(Record) == 0 && metaspace::contains(address) &&
                           metaspace::contains(address + sizeof(Record) - 1);
  return is_readable ? Meta<Record>::from_bits(address).get() : nullptr;
}

// Unloading takes a class's serial away.
template <class Member>
Member* member_of_living_class(const void* id) {
  auto* member = readable_at<Member>(address_in(id));
  const Class* holder = member != nullptr ? readable_at<Class>(member->holder.bits()) : nullptr;
  return holder != nullptr && serial_in(id) != 0 && holder->serial == serial_in(id) ? member : nullptr;
}

template <class Member>
bool is_among(const Member* member, std::span<Member> members) {
  const size_t offset = reinterpret_cast<uintptr_t>(member) - reinterpret_cast<uintptr_t>(members.data());
  return offset < members.size_bytes() && offset % sizeof(Member) == 0;
}

}  // namespace

Field* living_field(jfieldID id) {
  auto* field = member_of_living_class<Field>(id);
  return field != nullptr && is_among(field, field->holder->fields()) ? field : nullptr;
}

Method* living_method(jmethodID id) {
  auto* method = member_of_living_class<Method>(id);
  const Class* version = method != nullptr ? method->holder.get() : nullptr;
  while (version != nullptr && !is_among(method, version->methods())) version = version->previous_version;
  return version != nullptr ? method : nullptr;
}

}  // namespace ijen::jni
