#include "object/object.h"

namespace ijen {

Value Object::get_value(BasicType type, ObjectOffset offset) const {
  switch (type) {
    case BasicType::Boolean: return get<uint8_t>(offset);
    case BasicType::Byte: return get<int8_t>(offset);
    case BasicType::Char: return get<uint16_t>(offset);
    case BasicType::Short: return get<int16_t>(offset);
    case BasicType::Int: return get<int32_t>(offset);
    case BasicType::Float: return get<uint32_t>(offset);
    case BasicType::Long:
    case BasicType::Double: return get<int64_t>(offset);
    case BasicType::Reference: return get<Ref<>>(offset);
    case BasicType::Void: break;
  }
  return {};
}

void Object::set_value(BasicType type, ObjectOffset offset, Value value) {
  switch (type) {
    case BasicType::Boolean: return set<uint8_t>(offset, value.bits() & 1);
    case BasicType::Byte: return set(offset, value.as<uint8_t>());
    case BasicType::Char:
    case BasicType::Short: return set(offset, value.as<uint16_t>());
    case BasicType::Int:
    case BasicType::Float: return set(offset, value.as<uint32_t>());
    case BasicType::Long:
    case BasicType::Double: return set(offset, value.bits());
    case BasicType::Reference: return set(offset, value.ref());
    case BasicType::Void: return;
  }
}

}  // namespace ijen
