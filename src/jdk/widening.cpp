#include "jdk/widening.h"

#include "runtime/allocation.h"
#include "runtime/exceptions.h"

namespace ijen {
namespace {

// A number widens to those of a higher rank, except to char. 0 is no number.
int rank(BasicType type) {
  switch (type) {
    case BasicType::Byte: return 1;
    case BasicType::Char:
    case BasicType::Short: return 2;
    case BasicType::Int: return 3;
    case BasicType::Long: return 4;
    case BasicType::Float: return 5;
    case BasicType::Double: return 6;
    default: return 0;
  }
}

int64_t integer_in(BasicType type, Value value) {
  switch (type) {
    case BasicType::Byte: return value.as<int8_t>();
    case BasicType::Char: return value.as<uint16_t>();
    case BasicType::Short: return value.as<int16_t>();
    case BasicType::Int: return value.as<int32_t>();
    default: return value.as<int64_t>();
  }
}

}  // namespace

Thrown raise_argument_mismatch(Thread& thread) {
  return raise(thread, JavaError::IllegalArgument, "argument type mismatch");
}

Throws<Value> widen(Thread& thread, BasicType from, Value value, BasicType to) {
  if (from == to) return value;
  if (rank(from) == 0 || rank(from) >= rank(to) || to == BasicType::Char) return raise_argument_mismatch(thread);
  if (from == BasicType::Float) return Value(double{value.as<float>()});
  const int64_t number = integer_in(from, value);
  if (to == BasicType::Float) return Value(static_cast<float>(number));
  if (to == BasicType::Double) return Value(static_cast<double>(number));
  return Value(number);
}

Throws<Value> unbox_as(Thread& thread, Ref<> box, BasicType to) {
  if (!box) return raise(thread, JavaError::IllegalArgument);
  const BasicType from = boxed_type(box);
  if (!is_primitive(from)) return raise_argument_mismatch(thread);
  return widen(thread, from, unbox(box), to);
}

}  // namespace ijen
