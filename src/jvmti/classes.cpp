// What agents may know of classes.
#include "jvmti/call.h"
#include "loading/class_space.h"
#include "loading/loader.h"

namespace ijen::jvmti {
namespace {

Error give_classes_if(Call& call, jint& count, jclass*& out, FunctionRef<bool(Class&)> is_listed) {
  std::vector<Class*> classes;
  const Locked locked(loading_mutex);
  for_each_enlisted_class([&](Class& klass) {
    if (klass.mirror && !klass.is_primitive() && is_published(klass) && is_listed(klass)) classes.push_back(&klass);
  });
  return call.give_classes(count, out, classes);
}

Error get_loaded_classes(Call& call, jint& count, jclass*& out) {
  return give_classes_if(call, count, out, [](Class& /*klass*/) { return true; });
}

Error get_loader_classes(Call& call, Handle<> object, jint& count, jclass*& out) {
  if (object && !is_instance(object, KnownClass::ClassLoader)) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  const Loader& loader = Loader::of(object);
  return give_classes_if(call, count, out, [&](Class& klass) {
    const Class& element = klass.innermost_element();
    return element.is_primitive() || loader.find(element.name) == &element;
  });
}

Error get_class_signature(Call& /*call*/, Class& klass, char** signature, char** generic) {
  give_text(signature, klass.descriptor());
  const std::optional<Name> text =
      klass.file != nullptr ? klass.file->generic_signature(klass.file->attributes()) : std::nullopt;
  give_text(generic, text ? std::optional(text->text()) : std::nullopt);
  return kOk;
}

Error get_class_status(Call& /*call*/, Class& klass, jint& status) {
  if (klass.file == nullptr)
    return give(status, klass.is_array() ? JVMTI_CLASS_STATUS_ARRAY : JVMTI_CLASS_STATUS_PRIMITIVE);
  const ClassState state = klass.state;
  return give(status, (state != ClassState::Loaded ? JVMTI_CLASS_STATUS_VERIFIED | JVMTI_CLASS_STATUS_PREPARED : 0) |
                          (state == ClassState::Initialized ? JVMTI_CLASS_STATUS_INITIALIZED : 0) |
                          (state == ClassState::Erroneous ? JVMTI_CLASS_STATUS_ERROR : 0));
}

Error get_source_file(Call& /*call*/, Class& klass, char*& out) {
  const std::optional<Name> name = klass.file != nullptr ? klass.file->source_file() : std::nullopt;
  return name ? give(out, copy_of(name->text())) : JVMTI_ERROR_ABSENT_INFORMATION;
}

Error get_debug_extension(Call& /*call*/, Class& klass, char*& out) {
  const std::optional<Bytes> body = klass.file != nullptr
                                        ? klass.file->find_attribute(klass.file->attributes(), "SourceDebugExtension")
                                        : std::nullopt;
  return body ? give(out, copy_of({reinterpret_cast<const char*>(body->data()), body->size()}))
              : JVMTI_ERROR_ABSENT_INFORMATION;
}

Error get_class_modifiers(Call& /*call*/, Class& klass, jint& modifiers) {
  return give(modifiers, klass.modifiers | (klass.file != nullptr ? klass.flags & acc::kSuper : 0));
}

Error check_prepared(const Class& klass) {
  return klass.state != ClassState::Loaded ? kOk : JVMTI_ERROR_CLASS_NOT_PREPARED;
}

template <class Id, class Member>
Error give_ids(const Class& klass, std::span<Member> members, jint& count, Id*& out) {
  JVMTI_TRY(check_prepared(klass));
  out = allocate_array<Id>(members.size());
  std::ranges::transform(members, out, [](Member& member) { return id_of(member); });
  return give(count, members.size());
}

Error get_class_methods(Call& /*call*/, Class& klass, jint& count, jmethodID*& out) {
  return give_ids(klass, klass.methods(), count, out);
}
Error get_class_fields(Call& /*call*/, Class& klass, jint& count, jfieldID*& out) {
  return give_ids(klass, klass.fields(), count, out);
}

Error get_interfaces(Call& call, Class& klass, jint& count, jclass*& out) {
  JVMTI_TRY(check_prepared(klass));
  std::vector<Class*> interfaces;
  if (klass.file != nullptr) interfaces.assign(klass.interfaces().begin(), klass.interfaces().end());
  return call.give_classes(count, out, interfaces);
}

Error get_class_version(Call& /*call*/, Class& klass, jint& minor, jint& major) {
  if (klass.file == nullptr) return JVMTI_ERROR_ABSENT_INFORMATION;
  minor = klass.file->minor_version();
  return give(major, klass.file->major_version());
}

size_t pool_entry_size(const ClassFile& file, PoolIndex index) {
  switch (file.tag(index)) {
    case Tag::Unusable: return 0;
    case Tag::Utf8: return 3 + file.utf8(index).text().size();
    case Tag::Long:
    case Tag::Double: return 9;
    case Tag::Class:
    case Tag::String:
    case Tag::MethodType: return 3;
    case Tag::MethodHandle: return 4;
    default: return 5;
  }
}

Error get_constant_pool(Call& /*call*/, Class& klass, jint& count, jint& size, unsigned char*& out) {
  constexpr size_t kPoolStart = 10;
  if (klass.file == nullptr) return JVMTI_ERROR_ABSENT_INFORMATION;
  count = static_cast<jint>(klass.file->pool().size());
  size_t length = 0;
  for (jint i = 0; i < count; ++i) length += pool_entry_size(*klass.file, static_cast<PoolIndex>(i));
  return give_array(size, out, klass.file->bytes().subspan(kPoolStart, length));
}

Error get_is_interface(Call& /*call*/, Class& klass, jboolean& out) { return give(out, klass.is_interface()); }
Error get_is_array(Call& /*call*/, Class& klass, jboolean& out) { return give(out, klass.is_array()); }
Error get_class_loader(Call& call, Class& klass, jobject& out) { return call.give_object(out, klass.loader->object()); }

}  // namespace

void bind_classes(Table& table) {
  bind<get_loaded_classes>(table.GetLoadedClasses);
  bind<get_loader_classes>(table.GetClassLoaderClasses);
  bind<get_class_signature>(table.GetClassSignature);
  bind<get_class_status>(table.GetClassStatus);
  bind<get_source_file, Can::GetSourceFileName>(table.GetSourceFileName);
  bind<get_debug_extension, Can::GetSourceDebugExtension>(table.GetSourceDebugExtension);
  bind<get_class_modifiers>(table.GetClassModifiers);
  bind<get_class_methods>(table.GetClassMethods);
  bind<get_class_fields>(table.GetClassFields);
  bind<get_interfaces>(table.GetImplementedInterfaces);
  bind<get_class_version>(table.GetClassVersionNumbers);
  bind<get_constant_pool, Can::GetConstantPool>(table.GetConstantPool);
  bind<get_is_interface>(table.IsInterface);
  bind<get_is_array>(table.IsArrayClass);
  bind<get_class_loader>(table.GetClassLoader);
}

}  // namespace ijen::jvmti
