// Methods and fields as agents name them: as in JNI.
//
// All versions of a method share the address of the first. Only an obsolete one, whose bytecode has been replaced and
// which may still have frames, has an ID of its own.
#pragma once

#include "jni/member_ids.h"

namespace ijen::jvmti {

jmethodID id_of(Method& method);
inline jfieldID id_of(Field& field) { return jni::id_of(field); }

// Null for a bad ID. Profilers keep IDs past the unloading of their classes. The caller is a running thread.
Method* method_of_id(jmethodID id);
inline Field* field_of_id(jfieldID id) { return jni::living_field(id); }

}  // namespace ijen::jvmti
