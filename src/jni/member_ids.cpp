#include "jni/member_ids.h"

#include "object/living_members.h"

namespace ijen::jni {

Field* living_field(jfieldID id) {
  return serial_in(id) != 0 ? living_field_at(address_in(id), serial_in(id)) : nullptr;
}

Method* living_method(jmethodID id) {
  return serial_in(id) != 0 ? living_method_at(address_in(id), serial_in(id)) : nullptr;
}

}  // namespace ijen::jni
