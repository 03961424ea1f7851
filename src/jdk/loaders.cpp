// Finding and defining classes for Class, ClassLoader, Lookup and Unsafe.
#include <vector>

#include "classfile/descriptor.h"
#include "jdk/builtins.h"
#include "jdk/exports.h"
#include "jdk/libraries.h"
#include "jdk/object_arrays.h"
#include "journal/requests.h"
#include "loading/define.h"
#include "loading/initialize.h"
#include "loading/link.h"
#include "loading/load.h"
#include "loading/modules.h"
#include "loading/short_cut.h"
#include "runtime/exceptions.h"
#include "runtime/strings.h"

namespace ijen {
namespace {

constexpr size_t kLongestName = UINT16_MAX;

// The flags of ClassLoader.defineClass0.
constexpr int32_t kNestmate = 1, kHiddenClass = 2, kLivesWithLoader = 4, kObeysVmAnnotations = 8;

Throws<Class*> find_primitive_class(Thread& thread, const char* keyword) {
  for (auto code = static_cast<int>(BasicType::Boolean); code <= static_cast<int>(BasicType::Void); ++code) {
    const auto type = static_cast<BasicType>(code);
    if (type != BasicType::Reference && std::string_view(keyword) == type_keyword(type)) return &primitive_class(type);
  }
  return raise(thread, JavaError::ClassNotFound, keyword);
}

Throws<Class*> primitive_class_named(Thread& thread, Handle<> keyword) {
  if (!keyword) return raise(thread, JavaError::NullPointer);
  return find_primitive_class(thread, to_utf8(keyword).c_str());
}

Throws<Class*> find_in_boot_loader(Thread& thread, const char* name) {
  if (name == nullptr || std::strlen(name) > kLongestName) return nullptr;
  return find_boot_class(thread, Name(name));
}

Throws<Class*> class_for_name(Thread& thread, const char* name, bool initialize, Handle<> loader, Class* caller) {
  if (std::strlen(name) > kLongestName) return raise(thread, JavaError::ClassNotFound, name);
  Class* klass = TRY(load_class_for_name(thread, Loader::of(loader), Name(name), loader ? caller : nullptr));
  if (initialize && klass->file != nullptr) TRY(initialize_class(thread, *klass));
  return klass;
}

Throws<Class*> find_loaded(Thread& thread, Handle<> loader, Handle<> binary_name) {
  if (!binary_name) return nullptr;
  const std::string name = with_slashes(to_utf8(binary_name));
  if (name.empty() || name.size() > kLongestName) return nullptr;
  const Name hashed(name);
  Class* klass = TRY(find_loaded_class(thread, Loader::of(loader), hashed));
  if (klass != nullptr) {
    note_answer(name);
  } else {
    note_request(Loader::of(loader), hashed);
  }
  return klass;
}

Throws<Class*> find_loaded_or_load(Thread& thread, Handle<> loader, Handle<> binary_name) {
  Class* loaded = TRY(find_loaded(thread, loader, binary_name));
  if (loaded != nullptr || !binary_name || !Loader::of(loader).is_built_in()) return loaded;
  const std::string name = with_slashes(to_utf8(binary_name));
  if (name.empty() || name.size() > kLongestName) return nullptr;
  return load_by_short_cut(thread, Loader::of(loader), binary_name, Name(name));
}

Throws<Ref<>> system_package_location(Thread& thread, Handle<> package) {
  const std::string location = boot_package_location(to_utf8(package));
  if (location.empty()) return nullptr;
  return new_platform_string(thread, location);
}

Throws<Ref<>> system_packages(Thread& thread) {
  const std::vector<std::string> packages = boot_packages();
  return build_array(thread, KnownClass::String, packages.size(),
                     [&](size_t i) { return new_string(thread, packages[i]); });
}

Definition definition_of(const char* name, const uint8_t* bytes, int32_t length, Handle<> protection_domain) {
  Definition definition;
  definition.bytes = {bytes, static_cast<size_t>(length)};
  if (name != nullptr) definition.name = name;
  definition.protection_domain = protection_domain;
  return definition;
}

Throws<Class*> define_with_source(Thread& thread, const char* name, Handle<> loader, const uint8_t* bytes,
                                  int32_t length, Handle<> protection_domain, const char* source) {
  Definition definition = definition_of(name, bytes, length, protection_domain);
  definition.source = source != nullptr ? source : "__JVM_DefineClass__";
  return define_class(thread, Loader::of(loader), definition);
}

Throws<Class*> define_without_source(Thread& thread, const char* name, Handle<> loader, const uint8_t* bytes,
                                     int32_t length, Handle<> protection_domain) {
  return define_with_source(thread, name, loader, bytes, length, protection_domain, nullptr);
}

Throws<Class*> define_for_lookup(Thread& thread, Class* lookup, const char* name, const uint8_t* bytes, int32_t length,
                                 Handle<> protection_domain, bool initialize, int32_t options, Handle<> class_data) {
  if (lookup == nullptr) return raise(thread, JavaError::IllegalArgument, "Lookup class is null");
  Definition definition = definition_of(name, bytes, length, protection_domain);
  definition.lookup = lookup;
  definition.class_data = class_data;
  definition.hidden = (options & kHiddenClass) != 0;
  definition.nestmate = (options & kNestmate) != 0;
  definition.lives_with_loader = (options & kLivesWithLoader) != 0;
  definition.privileged = (options & kObeysVmAnnotations) != 0;
  if (!definition.hidden && options != kLivesWithLoader) {
    return raise(thread, JavaError::IllegalArgument, "invalid flag {:#x}", options);
  }
  const std::string source = definition.nestmate ? lookup->java_name() : "__JVM_LookupDefineClass__";
  definition.source = source;

  Class* klass = TRY(define_class(thread, *lookup->loader, definition));
  make_handle(thread, klass->mirror);  // Nothing else may hold a hidden class yet.
  // MethodHandleProxies puts its hidden classes in packages of their own.
  const bool may_be_elsewhere = definition.hidden && !definition.nestmate;
  if (!may_be_elsewhere && !klass->in_same_package_as(*lookup)) {
    return raise(thread, JavaError::IllegalArgument, "Lookup class and defined class are in different packages");
  }
  TRY(initialize ? initialize_class(thread, *klass) : link_class(thread, *klass));
  return klass;
}

Throws<Class*> define_for_unsafe(Thread& thread, Handle<> /*unsafe*/, Handle<> binary_name, Handle<ByteArray> array,
                                 int32_t offset, int32_t length, Handle<> loader, Handle<> protection_domain) {
  if (offset < 0 || length < 0 || length > array->length() - offset) {
    return raise(thread, JavaError::ArrayIndexOutOfBounds, "Array region {}..{} out of bounds for length {}", offset,
                 int64_t{offset} + length, array->length());
  }
  const std::vector<uint8_t> bytes(array->data() + offset, array->data() + offset + length);
  const std::string name = binary_name ? with_slashes(to_utf8(binary_name)) : std::string();
  return define_without_source(thread, binary_name ? name.c_str() : nullptr, loader, bytes.data(), length,
                               protection_domain);
}

constexpr BuiltinRow kLoaderNatives[] = {
    builtin<KnownMethod::Class_getPrimitiveClass, primitive_class_named>,
    builtin<KnownMethod::ClassLoader_registerNatives, no_effect>,
    builtin<KnownMethod::ClassLoader_findLoadedClass0, find_loaded_or_load>,
    builtin<KnownMethod::Unsafe_defineClass0, define_for_unsafe>,
};

}  // namespace

BuiltinTable loader_natives() { return kLoaderNatives; }

EXPORT(JVM_FindPrimitiveClass, find_primitive_class, 1)
EXPORT(JVM_FindClassFromBootLoader, find_in_boot_loader, 1)
EXPORT(JVM_FindClassFromCaller, class_for_name, 4)
EXPORT(JVM_FindLoadedClass, find_loaded, 2)
EXPORT(JVM_GetSystemPackage, system_package_location, 1)
EXPORT(JVM_GetSystemPackages, system_packages, 0)
EXPORT(JVM_DefineClass, define_without_source, 5)
EXPORT(JVM_DefineClassWithSource, define_with_source, 6)
EXPORT(JVM_LookupDefineClass, define_for_lookup, 8)

}  // namespace ijen
