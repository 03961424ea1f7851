// The rules of access and inheritance that need only the classes: no thread, heap or module. `ijen doctor` applies them
// to classes that never run.
#pragma once

#include "object/class.h"

namespace ijen {

// JVMS 5.4.4, for a member that was found through `referenced`. If this fails, a private one is still open to its nest.
inline bool is_open_without_nest(const Class& from, const Class& referenced, const Class& holder,
                                 uint16_t member_flags) {
  if ((member_flags & acc::kPublic) != 0 || &from == &holder || from.has(trait::kMagicAccessor)) return true;
  if ((member_flags & acc::kProtected) != 0 && from.is_subtype_of(holder) &&
      ((member_flags & acc::kStatic) != 0 || from.is_subtype_of(referenced) || referenced.is_subtype_of(from))) {
    return true;
  }
  return (member_flags & acc::kPrivate) == 0 && from.in_same_package_as(holder);
}

// Old compilers made code that breaks the rules of access.
inline bool predate_strict_access(const Class& from, const Class& target) {
  constexpr int kFirstStrictVersion = 49;
  return from.file != nullptr && target.file != nullptr && from.file->major_version() < kFirstStrictVersion &&
         target.file->major_version() < kFirstStrictVersion;
}

// Null if `host` accepts the class.
inline const char* find_nest_fault(const Class& klass, const Class& host) {
  if (host.file == nullptr) return "host is not an instance class";
  if (!klass.in_same_package_as(host)) return "types are in different packages";
  for (const PoolIndex member : host.file->nest_members()) {
    if (host.file->class_name(member) == klass.name) return nullptr;
  }
  return "current type is not listed as a nest member";
}

// True unless the supertype is sealed against the class.
inline bool is_permitted(const Class& draft, const Class& supertype) {
  const std::optional<PoolIndexList> permitted = supertype.file->permitted_subclasses();
  if (!permitted) return true;
  if (draft.module != supertype.module || draft.has(trait::kHidden)) return false;
  if (!draft.is(acc::kPublic) && !draft.in_same_package_as(supertype)) return false;
  for (const PoolIndex index : *permitted) {
    if (supertype.file->class_name(index) == draft.name) return true;
  }
  return false;
}

// Null if there is none. Final methods are few, so it is they that are looked for in the new class.
inline const MethodInfo* find_overridden_final(const Class& draft, const Class& ancestor) {
  constexpr uint16_t kNeverOverrides = acc::kPrivate | acc::kStatic;
  const ClassFile& file = *ancestor.file;
  for (const MethodInfo& inherited : file.methods()) {
    if ((inherited.flags & (acc::kFinal | kNeverOverrides)) != acc::kFinal) continue;
    const int own = draft.file->find_method(file.utf8(inherited.name), file.utf8(inherited.descriptor));
    if (own < 0 || (draft.file->methods()[own].flags & kNeverOverrides) != 0) continue;
    if ((inherited.flags & (acc::kPublic | acc::kProtected)) != 0 || draft.in_same_package_as(ancestor))
      return &inherited;
  }
  return nullptr;
}

}  // namespace ijen
