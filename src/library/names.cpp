#include "library/names.h"

#include <algorithm>

namespace ijen::known {
namespace {

constexpr KnownMethod kMethodHandleCalls[] = {
    KnownMethod::MethodHandle_invoke,          KnownMethod::MethodHandle_invokeExact,
    KnownMethod::MethodHandle_invokeBasic,     KnownMethod::MethodHandle_linkToVirtual,
    KnownMethod::MethodHandle_linkToStatic,    KnownMethod::MethodHandle_linkToSpecial,
    KnownMethod::MethodHandle_linkToInterface, KnownMethod::MethodHandle_linkToNative,
};
// The access modes of a VarHandle.
constexpr char kPlainAccesses[][24] = {
    "get",        "set",       "getVolatile", "setVolatile",   "getAcquire",
    "setRelease", "getOpaque", "setOpaque",   "compareAndSet", "weakCompareAndSetPlain",
};
// Each of these also has an Acquire and a Release form.
constexpr char kOrderedAccesses[][24] = {
    "compareAndExchange", "weakCompareAndSet", "getAndSet",        "getAndAdd",
    "getAndBitwiseOr",    "getAndBitwiseAnd",  "getAndBitwiseXor",
};

bool is_access_mode(std::string_view name) {
  auto is_among = [&](const auto& names) {
    return std::ranges::any_of(names, [&](const char* mode) { return name == mode; });
  };
  if (is_among(kPlainAccesses)) return true;
  for (const std::string_view order : {"Acquire", "Release"}) {
    if (!name.ends_with(order)) continue;
    name.remove_suffix(order.size());
    break;
  }
  return is_among(kOrderedAccesses);
}

}  // namespace

bool is_signature_polymorphic(std::string_view holder, std::string_view name) {
  if (holder == name_of(KnownClass::VarHandle)) return is_access_mode(name);
  return holder == name_of(KnownClass::MethodHandle) &&
         std::ranges::any_of(kMethodHandleCalls, [&](KnownMethod id) { return name == name_of(id); });
}

}  // namespace ijen::known
