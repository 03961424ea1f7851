// Crossing from an agent into the VM. A function is written in the VM's terms, and its checks come from its signature:
//
//   Error get_method_size(Call& call, Method& method, jint& size);
//
// A parameter is a Class&, a Method& or a Field&; a JavaThread; an Instance, or a Handle<> that may be null; a
// reference for a pointer that must not be null; or else what C passed. Each subject has a file, which binds its own
// functions.
#pragma once

#include <span>
#include <tuple>

#include "jdk/entry.h"
#include "jvmti/env.h"
#include "jvmti/ids.h"
#include "runtime/thread_view.h"

namespace ijen::jvmti {

using Error = jvmtiError;
using Table = jvmtiInterface_1_;
inline constexpr Error kOk = JVMTI_ERROR_NONE;

#define JVMTI_TRY(...)                                                 \
  do {                                                                 \
    if (const Error error = (__VA_ARGS__); error != kOk) return error; \
  } while (false)

void bind_breakpoints(Table& table);
void bind_capabilities(Table& table);
void bind_class_paths(Table& table);
void bind_classes(Table& table);
void bind_events(Table& table);
void bind_frames(Table& table);
void bind_heap_walks(Table& table);
void bind_locals(Table& table);
void bind_members(Table& table);
void bind_modules(Table& table);
void bind_monitors(Table& table);
void bind_native_names(Table& table);
void bind_old_heap_walks(Table& table);
void bind_raw_monitors(Table& table);
void bind_redefinition(Table& table);
void bind_sampling(Table& table);
void bind_system(Table& table);
void bind_tags(Table& table);
void bind_thread_groups(Table& table);
void bind_threads(Table& table);

struct Instance : Handle<> {};
// A java.lang.Thread; null stands for the current one.
struct JavaThread : Handle<> {};

// The thread runs for as long as this lasts. An exception that was pending is kept, and any other is dropped.
class Call {
 public:
  Call(Env& called, Thread& current);
  ~Call();
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  // Keeps the object alive, even if only a weak place had it.
  Handle<> root(Ref<> object);
  // It becomes a local reference when the call ends.
  template <class Reference>
  Error give_object(Reference*& out, Ref<> object) {
    results_.emplace_back(reinterpret_cast<jobject*>(&out), root(object));
    return kOk;
  }
  Error give_objects(jint& count, jobject*& out, std::span<const Handle<>> objects);
  Error give_classes(jint& count, jclass*& out, std::span<Class* const> classes);

  // Each gives THREAD_NOT_ALIVE or what `work` gives. In the first the thread runs on, but cannot end; in the second
  // its frames hold still, and in the third all threads' do.
  Error while_alive(JavaThread target, FunctionRef<Error()> work);
  Error with_frames(JavaThread target, FunctionRef<Error(const ThreadView&)> work);
  Error with_world(JavaThread target, FunctionRef<Error(const ThreadView&)> work);

  bool is_own(JavaThread target) const { return target.get() == thread.java.current; }

  // These set `error` for a bad one.
  JavaThread thread_from(jthread given, Error& error);
  Class* class_from(jclass given, Error& error);

  Env& env;
  Thread& thread;

 private:
  Running running_;
  StoredRef* first_handle_;
  Handle<> kept_exception_;
  std::vector<std::pair<jobject*, Handle<>>> results_;
};

// For functions that may also be called before there is any thread. It is running meanwhile.
void with_thread_if_any(FunctionRef<void(Thread*)> work);

template <class T, class From>
Error give(T& out, From value) {
  out = static_cast<T>(value);
  return kOk;
}

// These make memory that the agent frees with Deallocate.
void* allocate_zeroed(size_t size);
template <class T>
T* allocate_array(size_t count) {
  return static_cast<T*>(allocate_zeroed(count * sizeof(T)));
}
char* copy_of(std::string_view text);
// `out` may be null.
void give_text(char** out, std::optional<std::string_view> text);
template <class T, class Items>
Error give_array(jint& count, T*& out, const Items& items) {
  count = static_cast<jint>(items.size());
  out = allocate_array<T>(items.size());
  std::copy(items.begin(), items.end(), out);
  return kOk;
}

namespace conversion {

// The first error counts.
inline void fail_if(bool is_bad, Error& error, Error reason) {
  if (is_bad && error == kOk) error = reason;
}

template <class Parameter>
struct In {
  In(Call* /*call*/, auto given, Error& /*error*/) : value(given) {}
  Parameter get() const { return value; }
  Parameter value;
};

template <class T>
struct Pointed {
  T& get() const { return *value; }
  T* value;
};
template <class T>
struct In<T&> : Pointed<T> {
  In(Call* /*call*/, T* given, Error& error) : Pointed<T>{given} {
    fail_if(given == nullptr, error, JVMTI_ERROR_NULL_POINTER);
  }
};
template <>
struct In<Class&> : Pointed<Class> {
  In(Call* call, jclass given, Error& error) : Pointed{call->class_from(given, error)} {}
};
template <>
struct In<Field&> : Pointed<Field> {
  In(Call* /*call*/, jfieldID given, Error& error) : Pointed{field_of_id(given)} {
    fail_if(value == nullptr, error, JVMTI_ERROR_INVALID_FIELDID);
  }
};
template <>
struct In<Method&> : Pointed<Method> {
  In(Call* call, jmethodID given, Error& error) : Pointed{method_of_id(given)} {
    fail_if(value == nullptr, error, JVMTI_ERROR_INVALID_METHODID);
    if (value != nullptr) call->root(value->holder->mirror);
  }
};
template <>
struct In<Handle<>> {
  In(Call* call, jobject given, Error& /*error*/) : value(handle_of(call->thread, given)) {}
  Handle<> get() const { return value; }
  Handle<> value;
};
template <>
struct In<Instance> : In<Handle<>> {
  In(Call* call, jobject given, Error& error) : In<Handle<>>(call, given, error) {
    fail_if(!value, error, JVMTI_ERROR_INVALID_OBJECT);
  }
  Instance get() const { return {value}; }
};
template <>
struct In<JavaThread> {
  In(Call* call, jthread given, Error& error) : value(call->thread_from(given, error)) {}
  JavaThread get() const { return value; }
  JavaThread value;
};

template <class First, class... Parameters, class... Given>
Error run(Error (*function)(First&, Parameters...), First& first, [[maybe_unused]] Call* call, Given... given) {
  Error error = kOk;
  const std::tuple<In<Parameters>...> converted{In<Parameters>(call, given, error)...};
  return error != kOk ? error
                      : std::apply([&](const auto&... each) { return function(first, each.get()...); }, converted);
}

Error check_env(const jvmtiEnv* env, Can needed);
Error check_thread_and_env(const jvmtiEnv* env, Can needed);

}  // namespace conversion

// For a function of an attached thread, between the start of the VM and its death.
template <auto function, Can needed = Can::Always, class... Given>
void bind(Error (*&entry)(jvmtiEnv*, Given...)) {
  entry = [](jvmtiEnv* env, Given... given) {
    JVMTI_TRY(conversion::check_thread_and_env(env, needed));
    Call call(*static_cast<Env*>(env), *Thread::current());
    return conversion::run(function, call, &call, given...);
  };
}

// For one that takes an Env& in place of the Call&, and so touches no object: any thread may call it at any time.
template <auto function, Can needed = Can::Always, class... Given>
void bind_anywhere(Error (*&entry)(jvmtiEnv*, Given...)) {
  entry = [](jvmtiEnv* env, Given... given) {
    JVMTI_TRY(conversion::check_env(env, needed));
    return conversion::run(function, *static_cast<Env*>(env), nullptr, given...);
  };
}

}  // namespace ijen::jvmti
