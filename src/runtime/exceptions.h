// Raising Java exceptions from C++: return raise(thread, JavaError::NoSuchField, "{}", name.text());
#pragma once

#include <fmt/core.h>

#include <string_view>

#include "library/table.h"
#include "object/class.h"
#include "thread/handle.h"

namespace ijen {

// Each has the number of its KnownClass.
enum class JavaError : uint16_t {
#define ERROR_ROW(error, id) error = static_cast<uint16_t>(KnownClass::id),
#include "library/table.def"
};

// Each replaces a pending exception. If the throwable cannot be made, the reason is pending instead.
// A message is in modified UTF-8.
[[gnu::cold]] Thrown raise(Thread& thread, JavaError error);
[[gnu::cold]] Thrown raise_text(Thread& thread, JavaError error, std::string_view message);
[[gnu::cold]] Thrown raise_formatted(Thread& thread, JavaError error, fmt::string_view format, fmt::format_args args);
[[gnu::cold]] Thrown raise_caused(Thread& thread, JavaError error, std::string_view message, Handle<> cause);
// Through the constructor that takes a Throwable, with the pending exception.
[[gnu::cold]] Thrown wrap_pending(Thread& thread, JavaError wrapper);
// Of any class with a constructor that takes a String; or, for a null message, nothing.
[[gnu::cold]] Thrown raise_instance(Thread& thread, Class& klass, Handle<> message);

template <class First, class... Rest>
Thrown raise(Thread& thread, JavaError error, fmt::format_string<First, Rest...> format, First&& first,
             Rest&&... rest) {
  return raise_formatted(thread, error, format, fmt::make_format_args(first, rest...));
}
inline Thrown raise(Thread& thread, JavaError error, const char* message) { return raise_text(thread, error, message); }

inline Thrown raise_out_of_bounds(Thread& thread, int32_t index, int32_t length) {
  return raise(thread, JavaError::ArrayIndexOutOfBounds, "Index {} out of bounds for length {}", index, length);
}

// These two work when there is no room to run a constructor. `area` is the message, such as "Java heap space".
[[gnu::cold]] Thrown raise_out_of_memory(Thread& thread, std::string_view area);
[[gnu::cold]] Thrown raise_stack_overflow(Thread& thread);

// For C++ that recurses as deep as its input says.
inline Throws<> check_stack(Thread& thread) {
  if (reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) < thread.stack.limit) return raise_stack_overflow(thread);
  return {};
}

// Whether the pending exception is an instance of that class.
bool pending_is(Thread& thread, JavaError error);

// At boot, while there is still room.
Throws<> prepare_errors(Thread& thread);

}  // namespace ijen
