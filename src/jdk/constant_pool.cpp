// jdk.internal.reflect.ConstantPool. Each getter is given that object, its class's mirror and an index.
#include "jdk/constant_pool.h"

#include <algorithm>

#include "jdk/annotation_pool.h"
#include "jdk/builtins.h"
#include "jdk/exports.h"
#include "jdk/object_arrays.h"
#include "jdk/reflection.h"
#include "loading/load.h"
#include "loading/resolve.h"
#include "runtime/allocation.h"
#include "runtime/exceptions.h"
#include "runtime/strings.h"

namespace ijen {
namespace {

enum class Loading : uint8_t { Allowed, Never };

const ClassFile& reflected_file(Class& klass) { return reflected_pool_of(klass).file; }

Throws<Ref<>> pool_of(Thread& thread, Class& klass) {
  if (klass.file == nullptr) return nullptr;
  const Ref<> pool = TRY(new_instance(thread, KnownClass::ConstantPool));
  known::ConstantPool_constantPoolOop.set(pool, klass.mirror);
  return pool;
}

int32_t pool_size(Thread& /*thread*/, Handle<> /*pool*/, Class& klass) {
  return static_cast<int32_t>(reflected_file(klass).pool().size());
}

Throws<int8_t> tag_at(Thread& thread, Handle<> /*pool*/, Class& klass, int32_t index) {
  const PoolIndex entry = TRY(checked_pool_index(thread, reflected_file(klass), index, {}));
  return static_cast<int8_t>(reflected_file(klass).tag(entry));
}

template <class Number, Tag tag>
Throws<Number> number_at(Thread& thread, Handle<> /*pool*/, Class& klass, int32_t index) {
  const PoolConstant constant = find_reflected_constant(klass, index);
  const PoolIndex entry = TRY(checked_pool_index(thread, *constant.file, constant.index, {tag}));
  return Value(constant.file->number_bits(entry)).as<Number>();
}

constexpr auto int_at = number_at<int32_t, Tag::Integer>;
constexpr auto long_at = number_at<int64_t, Tag::Long>;
constexpr auto float_at = number_at<float, Tag::Float>;
constexpr auto double_at = number_at<double, Tag::Double>;

Throws<Ref<>> utf8_at(Thread& thread, Handle<> /*pool*/, Class& klass, int32_t index) {
  const PoolConstant constant = find_reflected_constant(klass, index);
  const PoolIndex entry = TRY(checked_pool_index(thread, *constant.file, constant.index, {Tag::Utf8}));
  return new_string(thread, constant.file->utf8(entry).text());
}

Throws<Ref<>> string_at(Thread& thread, Handle<> /*pool*/, Class& klass, int32_t index) {
  const PoolIndex entry = TRY(checked_pool_index(thread, reflected_file(klass), index, {Tag::String}));
  return intern(thread, reflected_file(klass).text(entry).text());
}

Throws<Class*> class_in(Thread& thread, Class& klass, PoolIndex entry, Loading loading) {
  if (loading == Loading::Allowed || entry == reflected_file(klass).this_class())
    return resolve_class(thread, reflected_pool_of(klass), entry);
  return find_loaded_class(thread, *klass.loader, reflected_file(klass).class_name(entry));
}

template <Loading loading>
Throws<Class*> class_at(Thread& thread, Handle<> /*pool*/, Class& klass, int32_t index) {
  const PoolIndex entry = TRY(checked_pool_index(thread, reflected_file(klass), index, {Tag::Class}));
  return class_in(thread, klass, entry, loading);
}

template <Loading loading>
Throws<Ref<>> field_at(Thread& thread, Handle<> /*pool*/, Class& klass, int32_t index) {
  const MemberRef wanted =
      reflected_file(klass).member(TRY(checked_pool_index(thread, reflected_file(klass), index, {Tag::FieldRef})));
  Class* holder = TRY(class_in(thread, klass, wanted.holder, loading));
  if (holder == nullptr) return nullptr;
  Field* field = lookup_field(*holder, wanted.name, wanted.descriptor);
  if (field == nullptr) return raise(thread, JavaError::Runtime, "Unable to look up field in target class");
  return reflect_field(thread, *field);
}

template <Loading loading>
Throws<Ref<>> method_at(Thread& thread, Handle<> /*pool*/, Class& klass, int32_t index) {
  const MemberRef wanted = reflected_file(klass).member(
      TRY(checked_pool_index(thread, reflected_file(klass), index, {Tag::MethodRef, Tag::InterfaceMethodRef})));
  Class* holder = TRY(class_in(thread, klass, wanted.holder, loading));
  if (holder == nullptr) return nullptr;
  Method* method = holder->declared_method(wanted.name, wanted.descriptor);
  if (method == nullptr) return raise(thread, JavaError::Runtime, "Unable to look up method in target class");
  return reflect_method(thread, *method);
}

Throws<MemberRef> member_at(Thread& thread, const ClassFile& file, int32_t index) {
  return file.member(
      TRY(checked_pool_index(thread, file, index, {Tag::FieldRef, Tag::MethodRef, Tag::InterfaceMethodRef})));
}

Throws<Ref<>> strings_of(Thread& thread, std::initializer_list<Name> names) {
  return build_array(thread, KnownClass::String, names.size(),
                     [&](size_t i) { return new_string(thread, names.begin()[i].text()); });
}

Throws<Ref<>> member_info_at(Thread& thread, Handle<> /*pool*/, Class& klass, int32_t index) {
  const MemberRef member = TRY(member_at(thread, reflected_file(klass), index));
  return strings_of(thread, {reflected_file(klass).class_name(member.holder), member.name, member.descriptor});
}

Throws<int32_t> holder_index_at(Thread& thread, Handle<> /*pool*/, Class& klass, int32_t index) {
  return static_cast<int32_t>(TRY(member_at(thread, reflected_file(klass), index)).holder);
}

Throws<int32_t> name_and_type_index_at(Thread& thread, Handle<> /*pool*/, Class& klass, int32_t index) {
  const PoolIndex entry =
      TRY(checked_pool_index(thread, reflected_file(klass), index,
                             {Tag::FieldRef, Tag::MethodRef, Tag::InterfaceMethodRef, Tag::InvokeDynamic}));
  return static_cast<int32_t>(reflected_file(klass).name_and_type_of(entry));
}

Throws<Ref<>> name_and_type_at(Thread& thread, Handle<> /*pool*/, Class& klass, int32_t index) {
  const PoolIndex entry = TRY(checked_pool_index(thread, reflected_file(klass), index, {Tag::NameAndType}));
  const MemberRef pair = reflected_file(klass).name_and_type(entry);
  return strings_of(thread, {pair.name, pair.descriptor});
}

// Those that reading annotations needs.
constexpr BuiltinRow kConstantPoolNatives[] = {
    builtin<KnownMethod::Class_getConstantPool, pool_of>,
    builtin<KnownMethod::ConstantPool_getUTF8At0, utf8_at>,
    builtin<KnownMethod::ConstantPool_getIntAt0, int_at>,
    builtin<KnownMethod::ConstantPool_getLongAt0, long_at>,
    builtin<KnownMethod::ConstantPool_getFloatAt0, float_at>,
    builtin<KnownMethod::ConstantPool_getDoubleAt0, double_at>,
};

}  // namespace

Throws<PoolIndex> checked_pool_index(Thread& thread, const ClassFile& file, int32_t index,
                                     std::initializer_list<Tag> tags) {
  if (index < 1 || static_cast<size_t>(index) >= file.pool().size()) {
    return raise(thread, JavaError::IllegalArgument, "Constant pool index out of bounds");
  }
  const auto entry = static_cast<PoolIndex>(index);
  if (tags.size() != 0 && std::find(tags.begin(), tags.end(), file.tag(entry)) == tags.end()) {
    return raise(thread, JavaError::IllegalArgument, "Wrong type at constant pool index");
  }
  return entry;
}

BuiltinTable constant_pool_natives() { return kConstantPoolNatives; }

EXPORT(JVM_GetClassConstantPool, pool_of, 1)
EXPORT(JVM_ConstantPoolGetSize, pool_size, 2)
EXPORT(JVM_ConstantPoolGetTagAt, tag_at, 3)
EXPORT(JVM_ConstantPoolGetIntAt, int_at, 3)
EXPORT(JVM_ConstantPoolGetLongAt, long_at, 3)
EXPORT(JVM_ConstantPoolGetFloatAt, float_at, 3)
EXPORT(JVM_ConstantPoolGetDoubleAt, double_at, 3)
EXPORT(JVM_ConstantPoolGetUTF8At, utf8_at, 3)
EXPORT(JVM_ConstantPoolGetStringAt, string_at, 3)
EXPORT(JVM_ConstantPoolGetClassAt, class_at<Loading::Allowed>, 3)
EXPORT(JVM_ConstantPoolGetClassAtIfLoaded, class_at<Loading::Never>, 3)
EXPORT(JVM_ConstantPoolGetFieldAt, field_at<Loading::Allowed>, 3)
EXPORT(JVM_ConstantPoolGetFieldAtIfLoaded, field_at<Loading::Never>, 3)
EXPORT(JVM_ConstantPoolGetMethodAt, method_at<Loading::Allowed>, 3)
EXPORT(JVM_ConstantPoolGetMethodAtIfLoaded, method_at<Loading::Never>, 3)
EXPORT(JVM_ConstantPoolGetMemberRefInfoAt, member_info_at, 3)
EXPORT(JVM_ConstantPoolGetClassRefIndexAt, holder_index_at, 3)
EXPORT(JVM_ConstantPoolGetNameAndTypeRefIndexAt, name_and_type_index_at, 3)
EXPORT(JVM_ConstantPoolGetNameAndTypeRefInfoAt, name_and_type_at, 3)

}  // namespace ijen
