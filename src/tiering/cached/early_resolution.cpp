#include "tiering/cached/early_resolution.h"

#include <algorithm>

#include "classfile/descriptor.h"
#include "library/packages.h"
#include "loading/access.h"
#include "loading/load.h"
#include "loading/loader.h"
#include "loading/outcomes.h"
#include "loading/resolve.h"
#include "object/dispatch.h"
#include "object/known.h"
#include "runtime/fallback.h"

namespace ijen {
namespace {

// A security manager is asked at each resolution, and one that comes later guards these packages by default.
bool is_watched(const Class& user, std::string_view name) {
  return !user.loader->is_boot() && (has_security_manager() || packages::is_restricted(name));
}

// What loading would give, if it would run no code.
Class* find_without_loading(const Class& user, std::string_view name) {
  const size_t dimensions = name.find_first_not_of('[');
  Class* klass = nullptr;
  if (dimensions > 0 && name[dimensions] != 'L') {
    klass = &primitive_class(basic_type_of(name[dimensions]));
  } else {
    if (dimensions > 0) name = class_name_in(name.substr(dimensions));
    if (!is_watched(user, name)) klass = find_known_class(*user.loader, Name(name));
  }
  for (size_t i = 0; i < dimensions && klass != nullptr; ++i) klass = klass->array_class.acquire();
  return klass;
}

// Whether both loaders have the same class for each name in the descriptor, so that a loader constraint on it could
// never be violated.
bool agree_already(const Loader& first, const Loader& second, std::string_view descriptor) {
  if (&first == &second) return true;
  size_t start = descriptor.find('L');
  while (start != std::string_view::npos) {
    const size_t end = descriptor.find(';', start);
    const Name name(descriptor.substr(start + 1, end - start - 1));
    const bool is_unique = packages::is_reserved(name.text());
    if (!is_unique && (first.find(name) == nullptr || first.find(name) != second.find(name))) return false;
    start = descriptor.find('L', end);
  }
  return true;
}

// Each of its steps gives null unless it has succeeded.
class EarlyResolver {
 public:
  EarlyResolver(Thread& thread, Class& user) : thread_(thread), user_(user), file_(*user.file) {}

  Class* klass(PoolIndex index) {
    if (user_.slots.acquire() != nullptr) {
      if (Class* resolved = user_.slot(index).klass.resolved.acquire()) return resolved;
    }
    // An earlier resolution may have failed, and that failure would have to be repeated.
    if (find_rare_outcomes(user_) != nullptr || user_.loader->is_for_reflection()) return nullptr;
    Class* found = index == file_.this_class() ? &user_ : find_without_loading(user_, file_.class_name(index).text());
    if (found == nullptr) return nullptr;
    Class& element = found->innermost_element();
    if (!element.is_primitive() && !may_extend(user_, element)) return nullptr;
    return succeeded(resolve_class(thread_, user_, index));
  }

  Field* field(PoolIndex index) {
    const MemberRef wanted = file_.member(index);
    Class* referenced = klass(wanted.holder);
    Field* found = referenced != nullptr ? lookup_field(*referenced, wanted.name, wanted.descriptor) : nullptr;
    if (found == nullptr || !may_use(*referenced, *found->holder, found->flags(), wanted.descriptor)) return nullptr;
    return succeeded(resolve_field(thread_, user_, index));
  }

  Method* method(PoolIndex index) {
    if (file_.is_signature_polymorphic(index)) return nullptr;
    const MemberRef wanted = file_.member(index);
    Class* referenced = klass(wanted.holder);
    if (referenced == nullptr || referenced->is_interface() != (file_.tag(index) == Tag::InterfaceMethodRef))
      return nullptr;
    Method* found = lookup_method(*referenced, wanted.name, wanted.descriptor);
    if (found == nullptr || !may_use(*referenced, *found->holder, found->flags(), wanted.descriptor)) return nullptr;
    return succeeded(resolve_method(thread_, user_, index));
  }

  // Only where selection is sure to give the resolved method.
  void special_target(PoolIndex index) {
    MethodSlot& slot = user_.slot(index).method;
    Method* resolved = slot.resolved.acquire();
    if (resolved == nullptr || resolved->is(acc::kStatic | acc::kAbstract)) return;
    const bool is_exact_call = resolved->is_constructor() || slot.referenced == &user_;
    if (is_exact_call && resolved->holder != slot.referenced) return;
    const bool is_plain_super_call = slot.referenced == user_.super && !resolved->holder->is_interface();
    if (!is_exact_call && !is_plain_super_call) return;
    if (Method* target = succeeded(select_special(thread_, user_, *slot.referenced, *resolved)))
      __atomic_store_n(&slot.direct, static_cast<int32_t>(Meta(target).bits()), __ATOMIC_RELEASE);
  }

 private:
  // Another thread may have settled a failure meanwhile. The instruction will meet it again.
  template <class T>
  T* succeeded(Throws<T*> outcome) {
    if (!outcome.ok()) (void)thread_.take_exception();
    return outcome.take();
  }

  bool may_use(Class& referenced, Class& holder, uint16_t member_flags, Name descriptor) {
    return has_access(referenced, holder, member_flags) &&
           agree_already(*user_.loader, *holder.loader, descriptor.text());
  }

  // A part of JVMS 5.4.4.
  bool has_access(Class& referenced, Class& holder, uint16_t member_flags) {
    if ((member_flags & acc::kPublic) != 0 || &holder == &user_) return true;
    if ((member_flags & acc::kPrivate) != 0) {
      const Class* host = nest_host();
      return host != nullptr && host == EarlyResolver(thread_, holder).nest_host();
    }
    return user_.in_same_package_as(holder) ||
           ((member_flags & acc::kProtected) != 0 && user_.is_subtype_of(holder) && user_.is_subtype_of(referenced));
  }

  Class* nest_host() {
    const ClassExtras* extras = user_.extras.acquire();
    const bool is_settled =
        (extras != nullptr && extras->nest_host.acquire() != nullptr) || file_.nest_host() == PoolIndex::None;
    if (!is_settled && klass(file_.nest_host()) == nullptr) return nullptr;
    return succeeded(nest_host_of(thread_, user_));
  }

  Thread& thread_;
  Class& user_;
  const ClassFile& file_;
};

}  // namespace

void resolve_early(Thread& thread, Class& user, Question question) {
  if (user.slots.acquire() == nullptr) return;
  EarlyResolver resolver(thread, user);
  switch (question.topic) {
    case Topic::ResolvedClass: resolver.klass(question.pool_index()); break;
    case Topic::ResolvedField: resolver.field(question.pool_index()); break;
    case Topic::ResolvedMethod: resolver.method(question.pool_index()); break;
    case Topic::SpecialTarget: resolver.special_target(question.pool_index()); break;
    default: break;
  }
}

}  // namespace ijen
