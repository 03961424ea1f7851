// Checks, while the VM is compiled, that the C++ function of a built-in native fits the method's descriptor.
#pragma once

#include <array>
#include <type_traits>

#include "classfile/descriptor.h"
#include "jdk/entry.h"
#include "library/rows.h"

namespace ijen::entry {

// The Java type that a C++ type stands for. A type that stands for none does not compile.
template <class T>
consteval BasicType java_type_of() {
  if constexpr (kIsObjectParameter<T> || kIsRef<T>)
    return BasicType::Reference;
  else if constexpr (std::is_same_v<T, bool>)
    return BasicType::Boolean;
  else if constexpr (std::is_same_v<T, int8_t>)
    return BasicType::Byte;
  else if constexpr (std::is_same_v<T, uint16_t>)
    return BasicType::Char;
  else if constexpr (std::is_same_v<T, int16_t>)
    return BasicType::Short;
  else if constexpr (std::is_same_v<T, int32_t>)
    return BasicType::Int;
  else if constexpr (std::is_same_v<T, int64_t>)
    return BasicType::Long;
  else if constexpr (std::is_same_v<T, float>)
    return BasicType::Float;
  else if constexpr (std::is_same_v<T, double>)
    return BasicType::Double;
  else {
    static_assert(std::is_void_v<T>);
    return BasicType::Void;
  }
}

// The function may leave out parameters at the end, which it then ignores.
template <class Result, class... Taken>
consteval bool takes_parameters_of(Result (* /*function*/)(Thread&, Taken...), known::MethodRow method) {
  const std::array<BasicType, sizeof...(Taken)> taken{java_type_of<Taken>()...};
  size_t next = 0;
  auto next_fits = [&](BasicType given) { return next == taken.size() || taken[next++] == given; };
  if (!method.is_static && !next_fits(BasicType::Reference)) return false;
  for (const std::string_view parameter : Parameters(method.descriptor)) {
    if (!next_fits(basic_type_of(parameter[0]))) return false;
  }
  return next == taken.size();
}

template <class Result, class... Taken>
consteval bool gives_result_of(Result (* /*function*/)(Thread&, Taken...), known::MethodRow method) {
  using Plain = decltype(plain_result(std::declval<Result (*)()>()));
  return java_type_of<Plain>() == basic_type_of(Parameters(method.descriptor).result()[0]);
}

}  // namespace ijen::entry
