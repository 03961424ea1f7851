// The natives of Class that follow its ties to other classes: inner and outer ones, its nest and its permitted
// subclasses.
#include <vector>

#include "jdk/builtins.h"
#include "jdk/exports.h"
#include "jdk/object_arrays.h"
#include "loading/access.h"
#include "loading/resolve.h"
#include "runtime/exceptions.h"
#include "runtime/strings.h"

namespace ijen {
namespace {

// Compares names first, so that no other class is loaded.
Throws<bool> resolves_to(Thread& thread, ConstantPool from, PoolIndex index, const Class& klass) {
  if (index == PoolIndex::None) return false;
  if (index == from.file.this_class()) return &from.owner == &klass;
  if (from.file.class_name(index) != klass.name) return false;
  return TRY(resolve_class(thread, from, index)) == &klass;
}

// What the class's InnerClasses attribute says of the class itself.
std::optional<InnerClassInfo> own_entry(const Class& klass) {
  const ClassFile* file = klass.file;
  for (int i = 0; file != nullptr && i < file->inner_class_count(); ++i) {
    const InnerClassInfo entry = file->inner_class(i);
    if (entry.inner != PoolIndex::None && file->class_name(entry.inner) == file->name()) return entry;
  }
  return std::nullopt;
}

// Any class could claim to be inside another, so the outer one must say so too.
Throws<> check_outer_agrees(Thread& thread, Class& outer, const Class& inner, bool is_member) {
  const ClassFile* file = outer.file;
  for (int i = 0; file != nullptr && i < file->inner_class_count(); ++i) {
    const ConstantPool pool(outer, *file);
    const InnerClassInfo entry = file->inner_class(i);
    const bool fits = is_member ? TRY(resolves_to(thread, pool, entry.outer, outer)) : entry.outer == PoolIndex::None;
    if (fits && TRY(resolves_to(thread, pool, entry.inner, inner))) return {};
  }
  return raise(thread, JavaError::IncompatibleClassChange, "{} and {} disagree on InnerClasses attribute",
               outer.java_name(), inner.java_name());
}

// Null for a local or anonymous class, which is checked all the same.
Throws<Class*> declaring_class(Thread& thread, Class& klass) {
  const std::optional<InnerClassInfo> entry = own_entry(klass);
  if (!entry) return nullptr;
  const bool is_member = entry->outer != PoolIndex::None;
  const std::optional<EnclosingMethod> method = klass.file->enclosing_method();
  if (!is_member && !method) return nullptr;
  Class* outer = TRY(resolve_class(thread, klass, is_member ? entry->outer : method->holder));
  TRY(check_outer_agrees(thread, *outer, klass, is_member));
  return is_member ? outer : nullptr;
}

Throws<Ref<>> declared_classes(Thread& thread, Class& klass) {
  std::vector<Class*> members;
  const ClassFile* file = klass.file;
  for (int i = 0; file != nullptr && i < file->inner_class_count(); ++i) {
    const ConstantPool pool(klass, *file);
    const InnerClassInfo entry = file->inner_class(i);
    if (entry.inner == PoolIndex::None || !TRY(resolves_to(thread, pool, entry.outer, klass))) continue;
    members.push_back(TRY(resolve_class(thread, pool, entry.inner)));
  }
  return mirror_array(thread, members);
}

Throws<Ref<>> simple_binary_name(Thread& thread, Class& klass) {
  const std::optional<InnerClassInfo> entry = own_entry(klass);
  if (!entry || entry->simple_name == PoolIndex::None) return nullptr;
  return intern(thread, klass.file->utf8(entry->simple_name).text());
}

// The class, the name and the descriptor. The last two are null for a class in an initializer.
Throws<Ref<>> enclosing_method(Thread& thread, Class& klass) {
  if (klass.file == nullptr) return nullptr;
  const ClassFile& file = *klass.file;
  const std::optional<EnclosingMethod> enclosing = file.enclosing_method();
  if (!enclosing) return nullptr;
  Handle<> parts[3] = {mirror_of(*TRY(resolve_class(thread, klass, enclosing->holder)))};
  if (enclosing->name_and_type != PoolIndex::None) {
    const MemberRef method = file.name_and_type(enclosing->name_and_type);
    parts[1] = make_handle(thread, TRY(intern(thread, method.name.text())));
    parts[2] = make_handle(thread, TRY(new_string(thread, method.descriptor.text())));
  }
  return array_of(thread, KnownClass::Object, parts);
}

// Leaves out arrays, and those that cannot be loaded.
Throws<std::vector<Class*>> loadable_classes(Thread& thread, ConstantPool from, PoolIndexList list) {
  std::vector<Class*> classes;
  for (const PoolIndex index : list) {
    Class* klass = resolve_class(thread, from, index).take();
    if (pending_is(thread, JavaError::VirtualMachine)) return Thrown{};
    thread.exception = nullptr;
    if (klass != nullptr && !klass->is_array()) classes.push_back(klass);
  }
  return classes;
}

Throws<Class*> nest_host(Thread& thread, Class& klass) {
  if (klass.file == nullptr) return &klass;
  return nest_host_of(thread, klass);
}

Throws<Ref<>> nest_members(Thread& thread, Class& klass) {
  Class* host = TRY(nest_host(thread, klass));
  std::vector<Class*> members{host};
  if (host->file != nullptr) {
    const std::vector<Class*> listed = TRY(loadable_classes(thread, *host, host->file->nest_members()));
    for (Class* member : listed) {
      if (TRY(nest_host(thread, *member)) == host) members.push_back(member);
    }
  }
  return mirror_array(thread, members);
}

Throws<bool> are_nestmates(Thread& thread, Class& first, Class& second) {
  const Class* host = TRY(nest_host(thread, first));
  return TRY(nest_host(thread, second)) == host;
}

Throws<Ref<>> permitted_subclasses(Thread& thread, Class& klass) {
  if (klass.file == nullptr) return nullptr;
  const std::optional<PoolIndexList> permitted = klass.file->permitted_subclasses();
  if (!permitted) return nullptr;
  const std::vector<Class*> subclasses = TRY(loadable_classes(thread, klass, *permitted));
  return mirror_array(thread, subclasses);
}

constexpr BuiltinRow kNestingNatives[] = {
    builtin<KnownMethod::Class_getDeclaringClass0, declaring_class>,
    builtin<KnownMethod::Class_getDeclaredClasses0, declared_classes>,
    builtin<KnownMethod::Class_getSimpleBinaryName0, simple_binary_name>,
    builtin<KnownMethod::Class_getEnclosingMethod0, enclosing_method>,
    builtin<KnownMethod::Class_getNestHost0, nest_host>,
    builtin<KnownMethod::Class_getNestMembers0, nest_members>,
    builtin<KnownMethod::Class_getPermittedSubclasses0, permitted_subclasses>,
    builtin<KnownMethod::Reflection_areNestMates, are_nestmates>,
};

}  // namespace

BuiltinTable nesting_natives() { return kNestingNatives; }

EXPORT(JVM_GetDeclaringClass, declaring_class, 1)
EXPORT(JVM_GetDeclaredClasses, declared_classes, 1)
EXPORT(JVM_GetSimpleBinaryName, simple_binary_name, 1)
EXPORT(JVM_GetEnclosingMethodInfo, enclosing_method, 1)
EXPORT(JVM_GetNestHost, nest_host, 1)
EXPORT(JVM_GetNestMembers, nest_members, 1)
EXPORT(JVM_GetPermittedSubclasses, permitted_subclasses, 1)
EXPORT(JVM_AreNestMates, are_nestmates, 2)

}  // namespace ijen
