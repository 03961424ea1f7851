// Handles: how C++ keeps a reference across a call that may collect.
#pragma once

#include "base/fatal.h"
#include "object/object.h"
#include "thread/thread.h"

namespace ijen {

// Points at a place that the collector updates: in a HandleScope, a frame or a table of roots.
template <class T = Object>
class Handle {
 public:
  Handle() = default;
  Handle(std::nullptr_t) {}
  explicit Handle(const StoredRef* place) : place_(place) {}
  template <class Derived>
  Handle(Handle<Derived> other) requires std::is_base_of_v<T, Derived> : place_(other.place()) {}

  Ref<T> get() const { return barrier::load(place_).template as<T>(); }
  template <class Base>
  operator Ref<Base>() const requires std::is_base_of_v<Base, T> {
    return get();
  }
  T* operator->() const { return get().get(); }
  explicit operator bool() const { return static_cast<bool>(*place_); }
  // Only for a handle that root() made.
  void set(Ref<T> value) const { *const_cast<StoredRef*>(place_) = value; }

  // Unchecked.
  template <class Other>
  Handle<Other> as() const {
    return Handle<Other>(place_);
  }
  const StoredRef* place() const { return place_; }

 private:
  static constexpr StoredRef kNull{};
  const StoredRef* place_ = &kNull;
};

// A handle that lasts until the thread's innermost scope or native method ends.
template <class T>
Handle<T> make_handle(Thread& thread, Ref<T> object) {
  if (thread.handles.top == thread.handles.end) [[unlikely]]
    thread.handles.make_room_for_one_or_exit();
  *thread.handles.top = object;
  return Handle<T>(thread.handles.top++);
}
inline Handle<> make_handle(Thread& thread, StoredRef object) { return make_handle<Object>(thread, object); }

class HandleScope {
 public:
  explicit HandleScope(Thread& thread) : thread_(thread), saved_top_(thread.handles.top) {}
  ~HandleScope() { thread_.handles.top = saved_top_; }
  HandleScope(const HandleScope&) = delete;
  HandleScope& operator=(const HandleScope&) = delete;

  template <class T>
  Handle<T> root(Ref<T> object) {
    return make_handle(thread_, object);
  }
  Handle<> root(StoredRef object) { return make_handle(thread_, object); }

 private:
  Thread& thread_;
  StoredRef* saved_top_;
};

// A class's mirror needs no scope.
template <class ClassType>
Handle<> mirror_of(const ClassType& klass) {
  return Handle<>(&klass.mirror);
}

}  // namespace ijen
