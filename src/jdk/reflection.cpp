#include "jdk/reflection.h"

#include <vector>

#include "classfile/descriptor.h"
#include "jdk/annotation_pool.h"
#include "jdk/builtins.h"
#include "jdk/constant_pool.h"
#include "jdk/exports.h"
#include "jdk/object_arrays.h"
#include "linking/bootstraps/direct_linking.h"
#include "loading/link.h"
#include "loading/load.h"
#include "loading/resolve.h"
#include "runtime/allocation.h"
#include "runtime/strings.h"

namespace ijen {
namespace {

constexpr std::string_view kAnnotations = "RuntimeVisibleAnnotations";
constexpr std::string_view kTypeAnnotations = "RuntimeVisibleTypeAnnotations";
constexpr std::string_view kParameterAnnotations = "RuntimeVisibleParameterAnnotations";

// The fields that Method and Constructor each declare.
struct ExecutableFields {
  KnownField<Ref<>> clazz;
  KnownField<int32_t> slot;
  KnownField<int32_t> modifiers;
  KnownField<Ref<ObjectArray>> parameter_types;
  KnownField<Ref<ObjectArray>> exception_types;
  KnownField<Ref<>> signature;
  KnownField<Ref<ByteArray>> annotations;
  KnownField<Ref<ByteArray>> parameter_annotations;
};

ExecutableFields fields_of_executable(Ref<> executable) {
  using namespace known;  // NOLINT(google-build-using-namespace)
  if (&executable->klass() == loaded_class(KnownClass::ReflectMethod)) {
    return {ReflectMethod_clazz,          ReflectMethod_slot,
            ReflectMethod_modifiers,      ReflectMethod_parameterTypes,
            ReflectMethod_exceptionTypes, ReflectMethod_signature,
            ReflectMethod_annotations,    ReflectMethod_parameterAnnotations};
  }
  return {ReflectConstructor_clazz,          ReflectConstructor_slot,
          ReflectConstructor_modifiers,      ReflectConstructor_parameterTypes,
          ReflectConstructor_exceptionTypes, ReflectConstructor_signature,
          ReflectConstructor_annotations,    ReflectConstructor_parameterAnnotations};
}

Throws<Ref<>> type_mirror(Thread& thread, Class& from, std::string_view descriptor) {
  return TRY(load_type(thread, from, descriptor))->mirror;
}

Throws<Ref<ObjectArray>> parameter_types(Thread& thread, const Method& method) {
  Parameters rest(method.descriptor().text());
  return build_array(thread, KnownClass::Class, rest.count(), [&](size_t /*index*/) {
    const std::string_view type = *rest;
    ++rest;
    return type_mirror(thread, *method.holder, type);
  });
}

Throws<Ref<ObjectArray>> exception_types(Thread& thread, const Method& method) {
  const PoolIndexList thrown = method.file().checked_exceptions(*method.info);
  return build_array(thread, KnownClass::Class, thrown.size(), [&](size_t i) -> Throws<Ref<>> {
    return TRY(resolve_class(thread, ConstantPool(method), thrown[i]))->mirror;
  });
}

// Makes an array of the members that `wanted` accepts, in the order of the class file.
template <class Member, class Wanted>
Throws<Ref<>> reflect_members(Thread& thread, Class& klass, std::span<Member> members, bool public_only,
                              KnownClass element, Throws<Ref<>> (*reflect)(Thread&, Member&), Wanted wanted) {
  if (klass.file != nullptr) TRY(link_class(thread, klass));
  std::vector<Member*> chosen;
  for (Member& member : members) {
    if ((!public_only || member.is(acc::kPublic)) && wanted(member)) chosen.push_back(&member);
  }
  return build_array(thread, element, chosen.size(), [&](size_t i) { return reflect(thread, *chosen[i]); });
}

Throws<Ref<>> declared_fields(Thread& thread, Class& klass, bool public_only) {
  return reflect_members(thread, klass, klass.fields(), public_only, KnownClass::ReflectField, reflect_field,
                         [](const Field& /*field*/) { return true; });
}

Throws<Ref<>> declared_methods(Thread& thread, Class& klass, bool public_only) {
  return reflect_members(thread, klass, klass.methods(), public_only, KnownClass::ReflectMethod, reflect_method,
                         [](const Method& method) {
                           return !method.is_constructor() && method.name() != "<clinit>" && !is_lambda_factory(method);
                         });
}

Throws<Ref<>> declared_constructors(Thread& thread, Class& klass, bool public_only) {
  return reflect_members(thread, klass, klass.methods(), public_only, KnownClass::ReflectConstructor, reflect_method,
                         [](const Method& method) { return method.is_constructor(); });
}

Throws<Ref<>> reflect_component(Thread& thread, ConstantPool pool, RecordComponentInfo info) {
  Class& record = pool.owner;
  const Name name = pool.file.utf8(info.name);
  const std::string_view type = pool.file.utf8(info.descriptor).text();
  const Handle<> object = make_handle(thread, TRY(new_instance(thread, KnownClass::RecordComponent)));
  known::RecordComponent_clazz.set(object, record.mirror);
  TRY(store_result(object, known::RecordComponent_name, intern(thread, name.text())));
  TRY(store_result(object, known::RecordComponent_type, type_mirror(thread, record, type)));
  if (Method* accessor = record.declared_method(name, Name("()" + std::string(type)))) {
    TRY(store_result(object, known::RecordComponent_accessor, reflect_method(thread, *accessor)));
  }
  // Programs see this very string, which HotSpot interns.
  if (const std::optional<Name> signature = pool.file.generic_signature(info.attributes))
    TRY(store_result(object, known::RecordComponent_signature, intern(thread, signature->text())));
  TRY(store_result(object, known::RecordComponent_annotations,
                   attribute_bytes(thread, pool, info.attributes, kAnnotations)));
  TRY(store_result(object, known::RecordComponent_typeAnnotations,
                   attribute_bytes(thread, pool, info.attributes, kTypeAnnotations)));
  return object.get();
}

Throws<Ref<>> record_components(Thread& thread, Class& klass) {
  if (klass.file == nullptr) return nullptr;
  const std::optional<int> count = klass.file->record_component_count();
  if (!count) return nullptr;
  const ConstantPool pool(klass);
  return build_array(thread, KnownClass::RecordComponent, *count, [&](size_t i) {
    return reflect_component(thread, pool, pool.file.record_component(static_cast<int>(i)));
  });
}

// JVMS 4.7.24. Its indexes are checked only now.
Throws<Ref<>> method_parameters(Thread& thread, Handle<> executable) {
  constexpr size_t kRowSize = 4;
  const Method& method = method_of_reflected(executable);
  const ClassFile& file = method.file();
  const std::optional<Bytes> body = file.find_attribute(method.info->attributes, "MethodParameters");
  if (!body || body->empty()) return nullptr;
  const Bytes rows = body->subspan(1);
  return build_array(thread, KnownClass::Parameter, rows.size() / kRowSize, [&](size_t i) -> Throws<Ref<>> {
    const uint8_t* row = &rows[i * kRowSize];
    const Handle<> parameter = make_handle(thread, TRY(new_instance(thread, KnownClass::Parameter)));
    known::Parameter_modifiers.set(parameter, load_big16(row + 2));
    known::Parameter_executable.set(parameter, executable);
    known::Parameter_index.set(parameter, static_cast<int32_t>(i));
    if (load_big16(row) != 0) {
      const PoolIndex name = TRY(checked_pool_index(thread, file, load_big16(row), {Tag::Utf8}));
      TRY(store_result(parameter, known::Parameter_name, new_string(thread, file.utf8(name).text())));
    }
    return parameter.get();
  });
}

Throws<Ref<>> field_type_annotations(Thread& thread, Handle<> reflected) {
  const Field& field = field_of_reflected(reflected);
  return attribute_bytes(thread, *field.holder, field.info->attributes, kTypeAnnotations);
}

Throws<Ref<>> method_type_annotations(Thread& thread, Handle<> executable) {
  const Method& method = method_of_reflected(executable);
  return attribute_bytes(thread, ConstantPool(method), method.info->attributes, kTypeAnnotations);
}

constexpr BuiltinRow kReflectionNatives[] = {
    builtin<KnownMethod::Class_getDeclaredFields0, declared_fields>,
    builtin<KnownMethod::Class_getDeclaredMethods0, declared_methods>,
    builtin<KnownMethod::Class_getDeclaredConstructors0, declared_constructors>,
    builtin<KnownMethod::Class_getRecordComponents0, record_components>,
    builtin<KnownMethod::Executable_getParameters0, method_parameters>,
};

}  // namespace

Throws<Ref<>> reflect_method(Thread& thread, Method& method) {
  Class& holder = *method.holder;
  const ConstantPool pool(method);
  const AttributeTable attributes = method.info->attributes;
  const bool is_constructor = method.is_constructor();
  HandleScope scope(thread);
  const Handle<> object = scope.root(
      TRY(new_instance(thread, is_constructor ? KnownClass::ReflectConstructor : KnownClass::ReflectMethod)));
  const ExecutableFields fields = fields_of_executable(object);
  fields.clazz.set(object, holder.mirror);
  fields.slot.set(object, static_cast<int32_t>(Meta(&method).bits()));
  fields.modifiers.set(object, method.flags());
  TRY(store_result(object, fields.parameter_types, parameter_types(thread, method)));
  if (!is_constructor) {
    const std::string_view result = Parameters(method.descriptor().text()).result();
    TRY(store_result(object, known::ReflectMethod_returnType, type_mirror(thread, holder, result)));
    TRY(store_result(object, known::ReflectMethod_name, intern(thread, method.name().text())));
    TRY(store_result(object, known::ReflectMethod_annotationDefault,
                     attribute_bytes(thread, pool, attributes, "AnnotationDefault")));
  }
  TRY(store_result(object, fields.exception_types, exception_types(thread, method)));
  TRY(store_result(object, fields.signature, generic_signature(thread, pool, attributes)));
  TRY(store_result(object, fields.annotations, attribute_bytes(thread, pool, attributes, kAnnotations)));
  TRY(store_result(object, fields.parameter_annotations,
                   attribute_bytes(thread, pool, attributes, kParameterAnnotations)));
  return object.get();
}

Throws<Ref<>> reflect_field(Thread& thread, Field& field) {
  Class& holder = *field.holder;
  const ConstantPool pool(holder);
  const AttributeTable attributes = field.info->attributes;
  HandleScope scope(thread);
  const Handle<> object = scope.root(TRY(new_instance(thread, KnownClass::ReflectField)));
  known::ReflectField_clazz.set(object, holder.mirror);
  known::ReflectField_slot.set(object, field.index());
  known::ReflectField_modifiers.set(object, field.flags());
  known::ReflectField_trustedFinal.set(object, is_trusted_final(field));
  TRY(store_result(object, known::ReflectField_name, intern(thread, field.name().text())));
  TRY(store_result(object, known::ReflectField_type, type_mirror(thread, holder, field.descriptor().text())));
  TRY(store_result(object, known::ReflectField_signature, generic_signature(thread, pool, attributes)));
  TRY(store_result(object, known::ReflectField_annotations, attribute_bytes(thread, pool, attributes, kAnnotations)));
  return object.get();
}

Method& method_of_reflected(Ref<> executable) {
  return Meta<Method>::from_bits(fields_of_executable(executable).slot.get(executable))->current();
}

Field& field_of_reflected(Ref<> field) {
  return class_of_mirror(known::ReflectField_clazz.get(field)).fields()[known::ReflectField_slot.get(field)];
}

bool is_trusted_final(const Field& field) {
  return field.is(acc::kFinal) && (field.is_static() || field.holder->has(trait::kHidden | trait::kRecord));
}

Throws<Ref<ByteArray>> attribute_bytes(Thread& thread, ConstantPool pool, AttributeTable table, std::string_view name) {
  const std::optional<Bytes> body = pool.file.find_attribute(table, name);
  if (!body || body->empty()) return nullptr;
  if (pool.owner.previous_version != nullptr) return new_byte_array(thread, for_reflected_pool(pool, name, *body));
  return new_byte_array(thread, *body);
}

Throws<Ref<>> generic_signature(Thread& thread, ConstantPool pool, AttributeTable table) {
  const std::optional<Name> signature = pool.file.generic_signature(table);
  if (!signature) return nullptr;
  return new_string(thread, signature->text());
}

BuiltinTable reflection_natives() { return kReflectionNatives; }

EXPORT(JVM_GetClassDeclaredFields, declared_fields, 2)
EXPORT(JVM_GetClassDeclaredMethods, declared_methods, 2)
EXPORT(JVM_GetClassDeclaredConstructors, declared_constructors, 2)
EXPORT(JVM_GetRecordComponents, record_components, 1)
EXPORT(JVM_GetMethodParameters, method_parameters, 1)
EXPORT(JVM_GetFieldTypeAnnotations, field_type_annotations, 1)
EXPORT(JVM_GetMethodTypeAnnotations, method_type_annotations, 1)

}  // namespace ijen
