#include "jvmti/ids.h"

#include <unordered_set>

#include "runtime/loading/class_space.h"
#include "runtime/loading/loader.h"

namespace ijen::jvmti {
namespace {

constexpr uintptr_t kObsoleteTag = 1;

// Those that IDs have led to. With loading_mutex.
std::unordered_set<const Class*>& vouched_classes() {
  static auto* const classes = new std::unordered_set<const Class*>;
  return *classes;
}

bool is_living_class(const Class* klass) {
  const Locked locked(loading_mutex);
  std::unordered_set<const Class*>& classes = vouched_classes();
  if (classes.contains(klass)) return true;
  // The newest come first, so each list is new only up to the first that is known.
  for_each_space([&](ClassSpace& space) {
    for (const Class* each = space.classes; each != nullptr && classes.insert(each).second;) each = each->next;
  });
  return classes.contains(klass);
}

template <class Member>
bool is_among(const Member* member, std::span<Member> members) {
  const size_t offset = reinterpret_cast<uintptr_t>(member) - reinterpret_cast<uintptr_t>(members.data());
  return offset < members.size_bytes() && offset % sizeof(Member) == 0;
}

// Metaspace stays mapped, so a stale ID can be read.
template <class Member>
Member* member_of_living_class(uintptr_t address) {
  auto* member = reinterpret_cast<Member*>(address);
  const bool is_readable = address % alignof(Member) == 0 && metaspace::contains(address) &&
                           metaspace::contains(address + sizeof(Member) - 1);
  return is_readable && is_living_class(member->holder) ? member : nullptr;
}

}  // namespace

jmethodID id_of(Method& method) {
  const bool is_obsolete = method.has_mark(Method::kSuperseded) && method.history()->is_obsolete;
  return reinterpret_cast<jmethodID>(is_obsolete ? reinterpret_cast<uintptr_t>(&method) | kObsoleteTag
                                                 : reinterpret_cast<uintptr_t>(&method.first_version()));
}

Method* method_of_id(jmethodID id) {
  const auto bits = reinterpret_cast<uintptr_t>(id);
  auto* method = member_of_living_class<Method>(bits & ~kObsoleteTag);
  const Class* version = method != nullptr ? method->holder.get() : nullptr;
  while (version != nullptr && !is_among(method, version->methods())) version = version->previous_version;
  if (version == nullptr) return nullptr;
  return (bits & kObsoleteTag) == 0 && method->current().holder == method->holder ? &method->current() : method;
}

Field* field_of_id(jfieldID id) {
  auto* field = member_of_living_class<Field>(reinterpret_cast<uintptr_t>(id));
  return field != nullptr && is_among(field, field->holder->fields()) ? field : nullptr;
}

void forget_ids_of_dead_classes() {
  std::erase_if(vouched_classes(), [](const Class* klass) { return klass->has(trait::kDead); });
}

}  // namespace ijen::jvmti
