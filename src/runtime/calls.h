// Calling Java from C++.
#pragma once

#include <initializer_list>
#include <span>

#include "object/class.h"
#include "thread/handle.h"

namespace ijen {

// One parameter. A reference is given as a handle, and read only when nothing can move it any more.
class Argument {
 public:
  Argument() = default;
  Argument(std::nullptr_t) {}
  Argument(bool value) : value_(value) {}
  Argument(int32_t value) : value_(value) {}
  Argument(float value) : value_(value) {}
  Argument(int64_t value) : value_(value), wide_(true) {}
  Argument(double value) : value_(value), wide_(true) {}
  Argument(BasicType primitive, Value value) : value_(value), wide_(ijen::is_wide(primitive)) {}
  template <class T>
  Argument(Handle<T> handle) : place_(handle.place()) {}
  Argument(const void*) = delete;

  Value value() const { return place_ != nullptr ? Value(*place_) : value_; }
  bool is_wide() const { return wide_; }

 private:
  Value value_;
  const StoredRef* place_ = nullptr;
  bool wide_ = false;
};

// The receiver comes first.
struct Arguments : std::span<const Argument> {
  using std::span<const Argument>::span;
  Arguments(std::initializer_list<Argument> list) : span(list.begin(), list.size()) {}
};

// Runs exactly that method, whose class is linked. It initializes nothing. No exception is pending.
Throws<Value> call_java(Thread& thread, Method& method, Arguments arguments);
// Selects by the receiver first, if the method can be overridden. A null receiver raises NullPointerException.
Throws<Value> call_virtual(Thread& thread, Method& resolved, Arguments arguments);

// A method of the JDK that the VM calls, found on first use:
//   constinit Upcall load_class{"java/lang/ClassLoader", "loadClass", "(Ljava/lang/String;)Ljava/lang/Class;"};
class Upcall {
 public:
  constexpr Upcall(const char* holder, const char* name, const char* descriptor)
      : holder_(holder), name_(name), descriptor_(descriptor) {}

  // Initializes the class for a static method or a constructor, and dispatches any other.
  Throws<Value> operator()(Thread& thread, Arguments arguments = {});
  // For a constructor: makes the object too. The arguments are without it.
  Throws<Ref<>> construct(Thread& thread, Arguments arguments = {});
  Throws<Method*> method(Thread& thread);

 private:
  const char* holder_;
  const char* name_;
  const char* descriptor_;
  Meta<Method> method_;
};

// What call_java() comes down to: passes `count` slots to the method's entry, and leaves any exception pending. There
// must be room to read a slot for each argument register.
Value call_with_slots(Thread& thread, Method& method, const Value* slots, size_t count);

}  // namespace ijen
