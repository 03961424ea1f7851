// Methods and fields as agents name them: by address, as in JNI.
//
// All versions of a method share the address of the first. Only an obsolete one, whose bytecode has been replaced and
// which may still have frames, has an ID of its own.
#pragma once

#include <jni.h>

#include "object/class.h"

namespace ijen::jvmti {

jmethodID id_of(Method& method);
inline jfieldID id_of(Field& field) { return reinterpret_cast<jfieldID>(&field); }

// Null for a bad ID. Profilers keep IDs past the unloading of their classes. The caller is a running thread.
Method* method_of_id(jmethodID id);
Field* field_of_id(jfieldID id);

void forget_ids_of_dead_classes();  // At a safepoint.

}  // namespace ijen::jvmti
