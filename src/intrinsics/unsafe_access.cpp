#include "intrinsics/unsafe_access.h"

namespace ijen {
namespace {

using Operation = UnsafeAccess::Operation;

// The slots of the Unsafe itself, the object and the offset.
constexpr int kAddressSlots = 4;

std::optional<Operation> operation_named(std::string_view name) {
  if (name.starts_with("getAndBitwise") || name.ends_with("Address") || name.ends_with("Parts")) return std::nullopt;
  if (name.starts_with("getAndAdd")) return Operation::Add;
  if (name.starts_with("getAndSet")) return Operation::Swap;
  if (name.starts_with("get")) return Operation::Get;
  if (name.starts_with("put")) return Operation::Put;
  if (name.starts_with("compareAndSet") || name.starts_with("weakCompareAndSet")) return Operation::Set;
  if (name.starts_with("compareAndExchange")) return Operation::Exchange;
  return std::nullopt;
}

int operand_count(Operation operation) {
  switch (operation) {
    case Operation::Get: return 0;
    case Operation::Set:
    case Operation::Exchange: return 2;
    default: return 1;
  }
}

MemoryOrder order_named(std::string_view name, bool is_atomic_update) {
  if (name.ends_with("Volatile")) return MemoryOrder::SequentiallyConsistent;
  if (name.ends_with("Acquire")) return MemoryOrder::Acquire;
  if (name.ends_with("Release")) return MemoryOrder::Release;
  // Only an atomic update is called plain, and even that must happen once and in one piece.
  if (name.ends_with("Opaque") || name.ends_with("Plain")) return MemoryOrder::Opaque;
  return is_atomic_update ? MemoryOrder::SequentiallyConsistent : MemoryOrder::Plain;
}

}  // namespace

std::optional<UnsafeAccess> UnsafeAccess::of(const Method& method) {
  constexpr std::string_view kAddress = "(Ljava/lang/Object;J";
  const std::string_view name = method.name().text();
  const std::string_view descriptor = method.descriptor().text();
  if (!descriptor.starts_with(kAddress) || method.is_static()) return std::nullopt;
  const std::optional<Operation> operation = operation_named(name);
  if (!operation) return std::nullopt;

  const BasicType type = operation == Operation::Get ? method.info->result : basic_type_of(descriptor[kAddress.size()]);
  // One with a further argument takes a byte order.
  if (method.info->argument_slots != kAddressSlots + operand_count(*operation) * slot_count(type)) return std::nullopt;
  // The JDK builds the atomic updates of other types on these.
  const bool is_atomic_update = operation != Operation::Get && operation != Operation::Put;
  if (is_atomic_update && type != BasicType::Int && type != BasicType::Long && type != BasicType::Reference)
    return std::nullopt;
  return UnsafeAccess{*operation, type, order_named(name, is_atomic_update)};
}

}  // namespace ijen
