// What -ea and -da say, for the class library.
#include "base/settings.h"
#include "jdk/builtins.h"
#include "jdk/exports.h"
#include "jdk/libraries.h"
#include "jdk/object_arrays.h"
#include "loading/loader.h"
#include "runtime/allocation.h"

namespace ijen {
namespace {

using Directives = std::span<const AssertionDirective>;

bool desired_assertion_status(Thread& /*thread*/, Class& klass) {
  return klass.file != nullptr && settings.assertions_enabled(klass.name.text(), klass.loader->is_boot());
}

Throws<Ref<ObjectArray>> names_of(Thread& thread, Directives directives) {
  return build_array(thread, KnownClass::String, directives.size(),
                     [&](size_t i) { return new_platform_string(thread, directives[i].name); });
}

Throws<Ref<ByteArray>> states_of(Thread& thread, Directives directives) {
  const auto length = static_cast<int32_t>(directives.size());
  const auto states = TRY(new_primitive_array(thread, BasicType::Boolean, length)).as<ByteArray>();
  for (int32_t i = 0; i < length; ++i) states->data()[i] = directives[i].enabled ? 1 : 0;
  return states;
}

Throws<Ref<>> assertion_directives(Thread& thread) {
  const Handle<> all = make_handle(thread, TRY(new_instance(thread, KnownClass::AssertionStatusDirectives)));
  const Directives classes = settings.class_assertions;
  const Directives packages = settings.package_assertions;
  TRY(store_result(all, known::AssertionStatusDirectives_classes, names_of(thread, classes)));
  TRY(store_result(all, known::AssertionStatusDirectives_classEnabled, states_of(thread, classes)));
  TRY(store_result(all, known::AssertionStatusDirectives_packages, names_of(thread, packages)));
  TRY(store_result(all, known::AssertionStatusDirectives_packageEnabled, states_of(thread, packages)));
  known::AssertionStatusDirectives_deflt.set(all, settings.user_assertions);
  return all.get();
}

constexpr BuiltinRow kAssertionNatives[] = {
    builtin<KnownMethod::Class_desiredAssertionStatus0, desired_assertion_status>,
    builtin<KnownMethod::ClassLoader_retrieveDirectives, assertion_directives>,
};

}  // namespace

BuiltinTable assertion_natives() { return kAssertionNatives; }

EXPORT_STATIC(JVM_DesiredAssertionStatus, desired_assertion_status, 1)
EXPORT_STATIC(JVM_AssertionStatusDirectives, assertion_directives, 0)

}  // namespace ijen
