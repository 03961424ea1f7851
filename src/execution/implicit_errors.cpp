#include "execution/implicit_errors.h"

#include "execution/slow_paths.h"
#include "object/known.h"
#include "runtime/exceptions.h"

namespace ijen {
namespace {

void raise_implicit_error(Thread& thread, const Class& error, SiteValues& details) {
  auto class_of_next = [&] { return Value(Meta<Class>(&details.next().ref()->klass()).bits()); };
  if (&error == loaded_class(KnownClass::NullPointerException)) {
    (void)raise(thread, JavaError::NullPointer);
  } else if (&error == loaded_class(KnownClass::ArithmeticException)) {
    slow_path::throw_division_by_zero(thread, {}, {});
  } else if (&error == loaded_class(KnownClass::ArrayStoreException)) {
    slow_path::throw_array_store(thread, class_of_next(), {});
  } else if (&error == loaded_class(KnownClass::ClassCastException)) {
    const Value actual = class_of_next();
    slow_path::throw_class_cast(thread, actual, Meta<Class>(&class_of_mirror(details.next().ref())).bits());
  } else if (&error == loaded_class(KnownClass::NegativeArraySizeException)) {
    (void)raise(thread, JavaError::NegativeArraySize, "{}", details.next().as<int32_t>());
  } else {
    const auto index = details.next().as<int32_t>();
    (void)raise_out_of_bounds(thread, index, details.next().as<int32_t>());
  }
}

}  // namespace

Throws<Ref<>> make_implicit_error(Thread& thread, const Class& error, SiteValues& details) {
  raise_implicit_error(thread, error, details);
  if (&thread.exception->klass() != &error) return Thrown{};
  return thread.take_exception();
}

}  // namespace ijen
