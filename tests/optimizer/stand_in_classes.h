// The classes that the IR of the tests may name. They have what the optimizer reads of a class, and need no running VM.
//
//   class Point { int x, y; volatile int stamp; byte tag; }
//   class Pixel extends Point {}
//   class Holder { Object content; }
//   class Sink { static void take(Object o); }
//   int[], which the IR calls [I
#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "object/class.h"
#include "object/object.h"
#include "support/bare_class_file.h"

namespace ijen::ir {

class StandInClasses {
 public:
  StandInClasses() {
    Class& object = define("Object", nullptr, {});
    Class& point = define("Point", &object, {{"x", "I"}, {"y", "I"}, {"stamp", "I", acc::kVolatile}, {"tag", "B"}});
    define("Pixel", &point, {});
    define("Holder", &object, {{"content", "LObject;"}});
    define("Sink", &object, {{"take", "(LObject;)V", acc::kStatic}});
    Class& ints = make_class("[I", &object);
    ints.kind = ClassKind::PrimitiveArray;
    ints.element_type = BasicType::Int;
  }

  Class* operator()(std::string_view name) const {
    const auto found = classes_.find(name);
    return found != classes_.end() ? found->second : nullptr;
  }

 private:
  // It has no display, so all its supertypes are secondary ones.
  Class& make_class(std::string_view name, Class* super) {
    Class& klass = *arena_.make<Class>();
    klass.name = Name(name);
    klass.super = super;
    klass.instance_size = super != nullptr ? super->instance_size : Object::kHeaderSize;
    klass.secondary_count = super != nullptr ? super->secondary_count + 1 : 0;
    klass.secondary_list = arena_.make_array<Meta<Class>>(klass.secondary_count + 1);
    for (Meta<Class>& secondary : klass.secondaries()) {
      secondary = super;
      super = super->super;
    }
    klass.secondary_table = SecondaryTable::of(klass.secondaries(), arena_);
    classes_[name] = &klass;
    return klass;
  }

  // Each field takes four bytes.
  Class& define(std::string_view name, Class* super, const std::vector<BareMember>& members) {
    Class& klass = make_class(name, super);
    klass.file = files_.emplace_back(bare_class_file(name, members)).get();
    const std::span<const FieldInfo> fields = klass.file->fields();
    const std::span<const MethodInfo> methods = klass.file->methods();
    klass.field_list = arena_.make_array<Field>(fields.size() + 1);
    for (size_t i = 0; i < fields.size(); ++i) {
      klass.fields()[i] = {&klass, FieldOffset{klass.instance_size}, &fields[i]};
      klass.instance_size += sizeof(int32_t);
    }
    klass.method_list = arena_.make_array<Method>(methods.size() + 1);
    for (size_t i = 0; i < methods.size(); ++i) {
      klass.methods()[i].holder = &klass;
      klass.methods()[i].info = &methods[i];
    }
    return klass;
  }

  Arena arena_;
  std::vector<OwnedClassFile> files_;
  std::map<std::string_view, Class*> classes_;
};

}  // namespace ijen::ir
