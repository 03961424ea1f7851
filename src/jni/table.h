// Filling the JNI function table. Each subject has a file, which binds its own functions.
#pragma once

#include "jdk/entry.h"

namespace ijen::jni {

// The table of the newest JDK, whichever jni.h the VM is compiled with.
struct Table : JNINativeInterface_ {
#ifndef JNI_VERSION_21
  jboolean (*IsVirtualThread)(JNIEnv* env, jobject object);
#endif
#ifndef JNI_VERSION_24
  jlong (*GetStringUTFLengthAsLong)(JNIEnv* env, jstring string);
#endif
};
static_assert(sizeof(Table) == 236 * sizeof(void*));

void bind_classes(Table& table);
void bind_registration(Table& table);
void bind_references(Table& table);
void bind_members(Table& table);
void bind_strings(Table& table);
void bind_arrays(Table& table);

// JNIInvalidRefType for null, for what is no reference, and for a strong one that has been deleted.
jobjectRefType reference_kind(Thread& thread, jobject object);

template <auto function, class Result, class... Arguments>
void bind(Result (*&entry)(JNIEnv*, Arguments...)) {
  entry = [](JNIEnv* env, Arguments... arguments) {
    return static_cast<Result>(from_native<function>(env, arguments...));
  };
}

// For those that answer JNI_OK, or JNI_ERR with an exception.
inline jint status_of(Throws<> outcome) { return outcome.ok() ? JNI_OK : JNI_ERR; }

inline void say_copied(jboolean* is_copy, bool copied) {
  if (is_copy != nullptr) *is_copy = copied ? JNI_TRUE : JNI_FALSE;
}

// Native code often calls on with an exception pending, though it should not. It stays, unless a new one comes.
class KeepException {
 public:
  explicit KeepException(Thread& thread) : thread_(thread), kept_(make_handle(thread, thread.take_exception())) {}
  ~KeepException() {
    if (!thread_.has_exception()) thread_.exception = kept_;
  }
  KeepException(const KeepException&) = delete;
  KeepException& operator=(const KeepException&) = delete;

 private:
  Thread& thread_;
  Handle<> kept_;
};

}  // namespace ijen::jni

// The name in JNI's functions, which is also the BasicType, and the C type.
#define IJEN_JNI_PRIMITIVES(X) \
  X(Boolean, jboolean)         \
  X(Byte, jbyte) X(Char, jchar) X(Short, jshort) X(Int, jint) X(Long, jlong) X(Float, jfloat) X(Double, jdouble)
