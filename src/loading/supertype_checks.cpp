#include "loading/supertype_checks.h"

#include "classfile/descriptor.h"
#include "library/version.h"
#include "loading/access.h"
#include "loading/build.h"
#include "loading/loader.h"
#include "loading/modules.h"
#include "loading/rules.h"
#include "runtime/exceptions.h"

namespace ijen {
namespace {

Throws<> check_access(Thread& thread, Class& draft, Class& supertype) {
  if (may_extend(draft, supertype)) return {};
  const char* role = supertype.is_interface() ? "superinterface" : "superclass";
  if (supertype.is(acc::kPublic)) {
    return raise(thread, JavaError::IllegalAccess, "{} check failed: {}",
                 supertype.is_interface() ? "superinterface" : "superclass access",
                 module_refusal(thread, draft, supertype));
  }
  return raise(thread, JavaError::IllegalAccess, "class {} cannot access its {}{} {} ({})", draft.java_name(),
               !supertype.is_interface() && supertype.is(acc::kAbstract) ? "abstract " : "", role,
               supertype.java_name(), describe_origins(draft, supertype));
}

Throws<> check_final_methods(Thread& thread, Class& draft, Class& ancestor) {
  const MethodInfo* method = find_overridden_final(draft, ancestor);
  if (method == nullptr) return {};
  const ClassFile& file = *ancestor.file;
  return raise(thread, JavaError::IncompatibleClassChange, "class {} overrides final method {}.{}{}", draft.java_name(),
               ancestor.java_name(), file.utf8(method->name).text(), file.utf8(method->descriptor).text());
}

std::string_view module_name_of(const Class& klass) {
  return klass.module->is_named() ? klass.module->name() : "unnamed module";
}

std::string_view package_name_of(const Class& klass) {
  const std::string_view package = package_of(klass.name.text());
  return package.empty() ? "unnamed" : package;
}

// From JDK 25 on, the message says which rule of JVMS 5.3.5 is broken.
std::string broken_rule_of_sealing(const Class& draft, const Class& sealed) {
  if (draft.module != sealed.module) {
    return fmt::format(
        "Failed same module check: subclass {} is in module '{}' with loader {}, and sealed class {} is in module '{}' "
        "with loader {}",
        draft.java_name(), module_name_of(draft), draft.loader->name_and_id(), sealed.java_name(),
        module_name_of(sealed), sealed.loader->name_and_id());
  }
  if (!draft.is(acc::kPublic) && !draft.in_same_package_as(sealed)) {
    return fmt::format(
        "Failed same package check: non-public subclass {} is in package '{}' with classloader {}, and sealed class {} "
        "is in package '{}' with classloader {}",
        draft.java_name(), package_name_of(draft), draft.loader->name_and_id(), sealed.java_name(),
        package_name_of(sealed), sealed.loader->name_and_id());
  }
  return fmt::format("Failed listed permitted subclass check: class {} is not a permitted subclass of {}",
                     draft.java_name(), sealed.java_name());
}

std::string sealed_refusal(const Class& draft, const Class& sealed) {
  if (known::jdk_version >= 25) return broken_rule_of_sealing(draft, sealed);
  if (!sealed.is_interface())
    return fmt::format("class {} cannot inherit from sealed class {}", draft.java_name(), sealed.java_name());
  return fmt::format("class {} cannot {} sealed interface {}", draft.java_name(),
                     draft.is_interface() ? "extend" : "implement", sealed.java_name());
}

}  // namespace

Throws<> check_superclass(Thread& thread, Class& draft, Class& super) {
  if (super.is_interface()) {
    return raise(thread, JavaError::IncompatibleClassChange, "class {} has interface {} as super class",
                 draft.java_name(), super.java_name());
  }
  if (super.is(acc::kFinal)) {
    return raise(thread, JavaError::IncompatibleClassChange, "class {} cannot inherit from final class {}",
                 draft.java_name(), super.java_name());
  }
  if (!is_permitted(draft, super))
    return raise_text(thread, JavaError::IncompatibleClassChange, sealed_refusal(draft, super));
  if (super.has(trait::kMagicAccessor) && !draft.loader->is_boot() && !draft.loader->is_for_reflection()) {
    return raise(thread, JavaError::IllegalAccess,
                 "class {} loaded by {} cannot access jdk/internal/reflect superclass {}", draft.java_name(),
                 draft.loader->name_and_id(), super.java_name());
  }
  TRY(check_access(thread, draft, super));
  int depth = 0;
  for (Class* ancestor = &super; ancestor != nullptr; ancestor = ancestor->super) {
    if (++depth > kMaxSuperclasses) {
      return raise(thread, JavaError::Linkage, "class {} has more than {} superclasses", draft.java_name(),
                   kMaxSuperclasses);
    }
    TRY(check_final_methods(thread, draft, *ancestor));
  }
  return {};
}

Throws<> check_superinterface(Thread& thread, Class& draft, Class& interface) {
  if (!interface.is_interface()) {
    return raise(thread, JavaError::IncompatibleClassChange,
                 "class {} can not implement {}, because it is not an interface ({})", draft.java_name(),
                 interface.java_name(), describe_origin(interface));
  }
  if (!is_permitted(draft, interface))
    return raise_text(thread, JavaError::IncompatibleClassChange, sealed_refusal(draft, interface));
  return check_access(thread, draft, interface);
}

}  // namespace ijen
