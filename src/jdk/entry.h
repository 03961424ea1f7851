// Crossing from the JDK into the VM. A native is written once, as a plain C++ function of a running thread:
//
//   Throws<Ref<>> declaring_class(Thread& thread, Class& klass);
//
// and its conversions come from its signature. builtin<id, f> of builtins.h makes it the body of a Java native method
// that takes those arguments, the receiver first. from_native<f>(env, ...) is for an exported or JNI function that C
// calls.
//
// A parameter is a Handle<T>; a Class& or, if it may be null, a Class*, which arrive as mirrors; or a number. From C it
// may be any other C type too. A result is a Ref<T>, a Class* or a number, perhaps within Throws, or from C any C type.
#pragma once

#include <jni.h>

#include <array>
#include <type_traits>
#include <utility>

#include "jdk/local_refs.h"
#include "object/known.h"
#include "thread/handle.h"

namespace ijen {

// A jobject is the address of a Ref. Its two low bits say what kind it is.
inline constexpr uintptr_t kGlobalRefTag = 1, kWeakRefTag = 2, kRefTagMask = 3;

inline Thread& thread_of(JNIEnv* env) { return *reinterpret_cast<Thread*>(env); }
inline JNIEnv* env_of(Thread& thread) { return reinterpret_cast<JNIEnv*>(&thread); }

inline StoredRef* place_of(jobject object) {
  return reinterpret_cast<StoredRef*>(reinterpret_cast<uintptr_t>(object) & ~kRefTagMask);
}

inline Handle<> handle_of(Thread& thread, jobject object) {
  if (object == nullptr) return nullptr;
  // The object of a weak reference must not die while the VM works on it.
  if ((reinterpret_cast<uintptr_t>(object) & kWeakRefTag) != 0) [[unlikely]] {
    return make_handle(thread, barrier::load_weak(place_of(object)));
  }
  return Handle<>(place_of(object));
}

// Reads a field that the program names by its offset, which may make it a Reference's referent.
inline Ref<> load_any_reference(Ref<> object, ptrdiff_t offset) {
  const auto* place = reinterpret_cast<const StoredRef*>(reinterpret_cast<uintptr_t>(object.get()) + offset);
  return offset == known::Reference_referent.offset ? barrier::load_weak(place) : barrier::load(place);
}

inline jobject new_local_ref(Thread& thread, Ref<> object) {
  return object ? reinterpret_cast<jobject>(thread.jni->add(thread, object)) : nullptr;
}

namespace entry {

template <class T>
inline constexpr bool kIsHandle = false;
template <class T>
inline constexpr bool kIsHandle<Handle<T>> = true;

template <class T>
inline constexpr bool kIsThrows = false;
template <class T>
inline constexpr bool kIsThrows<Throws<T>> = true;

template <class T>
inline constexpr bool kIsObjectParameter = kIsHandle<T> || std::is_same_v<T, Class&> || std::is_same_v<T, Class*>;

template <class Parameter>
Parameter from_handle(Handle<> handle) {
  if constexpr (std::is_same_v<Parameter, Class&>) {
    return class_of_mirror(handle);
  } else if constexpr (std::is_same_v<Parameter, Class*>) {
    return handle ? &class_of_mirror(handle) : nullptr;
  } else {
    return Parameter(handle.place());
  }
}

template <class Parameter>
Parameter from_slot(Value* slot) {
  if constexpr (kIsObjectParameter<Parameter>) {
    return from_handle<Parameter>(Handle<>(reinterpret_cast<StoredRef*>(slot)));
  } else {
    return slot->as<Parameter>();
  }
}

template <class Parameter, class Given>
Parameter from_c(Thread& thread, Given given) {
  if constexpr (kIsObjectParameter<Parameter>) {
    return from_handle<Parameter>(handle_of(thread, given));
  } else {
    return static_cast<Parameter>(given);
  }
}

// Runs `call` and strips Throws and Class* from its result. A failure gives zero or null.
template <class Call>
auto plain_result(Call call) {
  using Result = decltype(call());
  if constexpr (kIsThrows<Result>) {
    return plain_result([&] { return call().take(); });
  } else if constexpr (std::is_same_v<Result, Class*>) {
    const Class* klass = call();
    return klass != nullptr ? Ref<>(klass->mirror) : nullptr;
  } else {
    return call();
  }
}

template <auto function>
struct Native;

template <class Result, class... Parameters, Result (*function)(Thread&, Parameters...)>
struct Native<function> {
  static constexpr auto kSlots = [] {
    std::array<int, sizeof...(Parameters) + 1> slots{};
    [[maybe_unused]] size_t i = 0;
    ((slots[i + 1] = slots[i] + (std::is_arithmetic_v<Parameters> && sizeof(Parameters) == 8 ? 2 : 1), ++i), ...);
    return slots;
  }();

  static Value body(Thread& thread, Method& /*method*/, [[maybe_unused]] Value* arguments) {
    const HandleScope scope(thread);
    auto call = [&]<size_t... i>(std::index_sequence<i...>) {
      return plain_result([&] { return function(thread, from_slot<Parameters>(arguments - kSlots[i])...); });
    };
    constexpr std::index_sequence_for<Parameters...> kIndexes;
    if constexpr (std::is_void_v<decltype(call(kIndexes))>) {
      call(kIndexes);
      return {};
    } else {
      return call(kIndexes);
    }
  }

  template <class... Given>
  static auto enter(Thread& thread, Given... given) {
    const Running running(thread);
    auto call = [&] {
      const HandleScope scope(thread);
      return plain_result([&] { return function(thread, from_c<Parameters>(thread, given)...); });
    };
    if constexpr (kIsRef<decltype(call())>) {
      return new_local_ref(thread, call());
    } else {
      return call();
    }
  }
};

}  // namespace entry

// A reference result comes back as a jobject.
template <auto function, class... Given>
auto from_native(JNIEnv* env, Given... given) {
  return entry::Native<function>::enter(thread_of(env), given...);
}

}  // namespace ijen

#define IJEN_EXPORT extern "C" __attribute__((visibility("default")))
