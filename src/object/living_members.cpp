#include "object/living_members.h"

namespace ijen {
namespace {

// Metaspace stays mapped, so what a stale address points at can be read.
template <class Record>
Record* readable_at(uintptr_t address) {
  const bool is_readable = address % alignof(Record) == 0 && metaspace::contains(address) &&
                           metaspace::contains(address + sizeof(Record) - 1);
  return is_readable ? reinterpret_cast<Record*>(address) : nullptr;
}

// Unloading takes a class's serial away.
template <class Member>
Member* member_of_living_class(uintptr_t address, uint32_t serial) {
  auto* member = readable_at<Member>(address);
  const Class* holder = member != nullptr ? readable_at<Class>(member->holder.bits()) : nullptr;
  return holder != nullptr && holder->serial != 0 && (serial == 0 || holder->serial == serial) ? member : nullptr;
}

template <class Member>
bool is_among(const Member* member, std::span<Member> members) {
  const size_t offset = reinterpret_cast<uintptr_t>(member) - reinterpret_cast<uintptr_t>(members.data());
  return offset < members.size_bytes() && offset % sizeof(Member) == 0;
}

}  // namespace

Field* living_field_at(uintptr_t address, uint32_t serial) {
  auto* field = member_of_living_class<Field>(address, serial);
  return field != nullptr && is_among(field, field->holder->fields()) ? field : nullptr;
}

Method* living_method_at(uintptr_t address, uint32_t serial) {
  auto* method = member_of_living_class<Method>(address, serial);
  const Class* version = method != nullptr ? method->holder.get() : nullptr;
  while (version != nullptr && !is_among(method, version->methods())) version = version->previous_version;
  return version != nullptr ? method : nullptr;
}

}  // namespace ijen
