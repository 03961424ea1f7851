#include "intrinsics/unsafe_access.h"

namespace ijen {

std::optional<UnsafeAccess> UnsafeAccess::of(const Method& method) {
  constexpr std::string_view kPrefix = "(Ljava/lang/Object;J";
  constexpr std::pair<std::string_view, Operation> kOperations[] = {{"getAndAdd", Operation::Add},
                                                                    {"getAndSet", Operation::Swap},
                                                                    {"get", Operation::Get},
                                                                    {"put", Operation::Put},
                                                                    {"compareAndSet", Operation::Set},
                                                                    {"weakCompareAndSet", Operation::Set},
                                                                    {"compareAndExchange", Operation::Exchange}};
  const std::string_view name = method.name().text();
  const std::string_view descriptor = method.descriptor().text();
  if (!descriptor.starts_with(kPrefix) || method.is_static() || name.starts_with("getAndBitwise") ||
      name.ends_with("Address") || name.ends_with("Parts")) {
    return std::nullopt;
  }
  for (const auto& [prefix, operation] : kOperations) {
    if (!name.starts_with(prefix)) continue;
    const std::string_view rest = descriptor.substr(kPrefix.size());
    const BasicType type = operation == Operation::Get ? method.info->result : basic_type_of(rest[0]);
    const bool is_atomic = operation != Operation::Get && operation != Operation::Put;
    const int operands = operation == Operation::Get ? 0 : operation >= Operation::Set ? 2 : 1;
    // More slots mean a byte order; the JDK builds the narrow atomics on those of int.
    if (method.info->argument_slots != 4 + operands * slot_count(type)) return std::nullopt;
    if (is_atomic && type != BasicType::Int && type != BasicType::Long && type != BasicType::Reference)
      return std::nullopt;
    return UnsafeAccess{operation, type, name.ends_with("Volatile"),
                        is_atomic || name.ends_with("Volatile") || name.ends_with("Acquire") ||
                            name.ends_with("Release") || name.ends_with("Opaque")};
  }
  return std::nullopt;
}

}  // namespace ijen
