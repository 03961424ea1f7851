#include "object/known.h"

#include "base/imaged.h"

namespace ijen {

IMAGED Meta<Class> known::classes[static_cast<int>(KnownClass::Count)];
IMAGED FieldOffset known::offsets[static_cast<int>(KnownFieldId::Count)] = {};
IMAGED std::atomic<bool> known::short_cut_lacks_field = false;
IMAGED Meta<Class> primitive_array_classes[static_cast<int>(BasicType::Long) + 1];

bool is_method(const Method& method, KnownMethod id) {
  return method.holder->known_id == known::holder_of(id) && method.name() == known::name_of(id) &&
         method.descriptor() == known::descriptor_of(id);
}

Method* declared_like(const Class& klass, KnownMethod id) {
  return klass.declared_method(Name(known::name_of(id)), Name(known::descriptor_of(id)));
}

}  // namespace ijen
