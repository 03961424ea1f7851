// The classes that have no class file: arrays (JVMS 5.3.3) and primitive types.
#include "base/imaged.h"
#include "loading/build.h"
#include "loading/keep.h"
#include "loading/load.h"
#include "loading/packages.h"

namespace ijen {
namespace {

constexpr uint16_t kArrayFlags = acc::kAbstract | acc::kFinal;
constexpr int kArrayInterfaceCount = 2;

IMAGED Meta<Class> primitive_classes[static_cast<int>(BasicType::Void) + 1];
// All arrays share these; neither interface has a method, so there are no itables.
IMAGED Meta<Meta<Class>> array_interfaces;
IMAGED SecondaryTable array_secondaries;

// A member class has its real visibility in its own InnerClasses attribute.
uint16_t visibility_of(const Class& klass) {
  constexpr uint16_t kVisibility = acc::kPublic | acc::kPrivate | acc::kProtected;
  const ClassFile* file = klass.file;
  for (int i = 0; file != nullptr && i < file->inner_class_count(); ++i) {
    const InnerClassInfo info = file->inner_class(i);
    if (info.inner != PoolIndex::None && file->class_name(info.inner) == file->name()) return info.flags & kVisibility;
  }
  return klass.flags & kVisibility;
}

Class& build_array_class(Class& element) {
  Class& object = *loaded_class(KnownClass::Object);
  Arena& arena = *element.arena;
  Class& array = *new (arena.allocate(sizeof(Class) + object.vtable_length * sizeof(Meta<Method>))) Class();
  array.kind = element.is_primitive() ? ClassKind::PrimitiveArray : ClassKind::ObjectArray;
  array.state = ClassState::Initialized;
  array.element_type = element.value_type();
  array.instance_size = Array::size_for(array.element_type, 0);
  array.traits = trait::kCloneable;
  array.flags = kArrayFlags | visibility_of(element);
  array.component = &element;
  array.shape = element.shape.with("[");
  array.super = &object;
  array.interface_list = array_interfaces;
  array.interface_count = kArrayInterfaceCount;
  array.secondary_table = array_secondaries;
  array.secondary_list = array_interfaces;
  array.secondary_count = kArrayInterfaceCount;
  array.vtable_length = object.vtable_length;
  array.name = Name(copy_text(arena, "[" + element.descriptor()));
  array.loader = element.loader;
  array.module = element.module;
  array.arena = &arena;

  array.display[0] = &object;
  if (element.is_primitive() || &element == &object) {
    add_to_display(array, 1);
  } else {
    array.display[1] = object.array_class;
  }
  return array;
}

Class& build_primitive_class(BasicType type) {
  Loader& boot = Loader::boot();
  Class& klass = *boot.space().make<Class>();
  klass.kind = ClassKind::Primitive;
  klass.state = ClassState::Initialized;
  klass.element_type = type;
  klass.flags = kArrayFlags | acc::kPublic;
  klass.shape = {{static_cast<uint64_t>(type)}};
  klass.name = Name(copy_text(boot.space(), type_keyword(type)));
  klass.loader = &boot;
  klass.module = &java_base();
  klass.arena = &boot.space();
  add_to_display(klass, 0);
  return klass;
}

}  // namespace

Class& primitive_class(BasicType type) { return *primitive_classes[static_cast<int>(type)]; }

Throws<Class*> array_class_of(Thread& thread, Class& element) {
  checks::may_reach_safepoint();
  if (Class* existing = element.array_class.acquire()) return existing;
  HandleScope scope(thread);
  scope.root(element.mirror);
  Class& array = build_array_class(element);
  TRY(create_mirror(thread, array));
  if (!is_permanent(array)) TRY(keep_with_class(thread, element, scope.root(array.mirror)));
  return element.array_class.publish(&array);
}

Throws<> create_primitive_classes(Thread& thread) {
  Arena& arena = Loader::boot().space();
  array_interfaces = arena.make_array<Meta<Class>>(kArrayInterfaceCount);
  array_interfaces.get()[0] = loaded_class(KnownClass::Cloneable);
  array_interfaces.get()[1] = loaded_class(KnownClass::Serializable);
  array_secondaries = SecondaryTable::of({array_interfaces.get(), kArrayInterfaceCount}, arena);

  for (auto code = static_cast<int>(BasicType::Boolean); code <= static_cast<int>(BasicType::Void); ++code) {
    const auto type = static_cast<BasicType>(code);
    if (type == BasicType::Reference) continue;
    Class& klass = build_primitive_class(type);
    TRY(create_mirror(thread, klass));
    primitive_classes[code] = &klass;
    if (type != BasicType::Void) primitive_array_classes[code] = TRY(array_class_of(thread, klass));
  }
  // Every later array of references has this one in its display.
  TRY(array_class_of(thread, *loaded_class(KnownClass::Object)));
  return {};
}

}  // namespace ijen
