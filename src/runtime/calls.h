// Calling Java from C++.
#pragma once

#include <initializer_list>
#include <span>

#include "library/table.h"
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

  Value value() const { return place_ != nullptr ? Value(barrier::load(place_)) : value_; }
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

// Calls a method of the JDK. It initializes the class for a static method or a constructor, and dispatches any other.
Throws<Value> upcall(Thread& thread, KnownMethod id, Arguments arguments = {});
// Makes the object too. The arguments are without it.
Throws<Ref<>> upcall_constructor(Thread& thread, KnownMethod id, Arguments arguments = {});
// Loads the class if need be. Raises NoSuchMethodError if this JDK lacks the method.
Throws<Method*> known_method(Thread& thread, KnownMethod id);

// What call_java() comes down to: passes `count` slots to the method's entry, and leaves any exception pending. There
// must be room to read a slot for each argument register.
Value call_with_slots(Thread& thread, Method& method, const Value* slots, size_t count);

}  // namespace ijen
