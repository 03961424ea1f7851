// The natives of Unsafe that read and write memory. A place is an object and an offset, or null and an address.
#include "jdk/builtins.h"
#include "runtime/exceptions.h"
#include "runtime/native_memory.h"
#include "thread/bus_errors.h"
#include "thread/pieces.h"

namespace ijen {
namespace {

template <class T>
Stored<T>* address_of(Handle<> base, int64_t offset) {
  return reinterpret_cast<Stored<T>*>(reinterpret_cast<uintptr_t>(base.get().get()) + offset);
}

Throws<> survive_bus_error(Thread& thread, FunctionRef<void()> access) {
  if (!runs_without_bus_error(access)) return raise_text(thread, JavaError::Internal, kBusErrorMessage);
  return {};
}

template <class Access>
Throws<> access_memory(Thread& thread, Handle<> base, Access access) {
  if (!base) return survive_bus_error(thread, access);
  access();
  return {};
}

void load_fence(Thread& /*thread*/) { std::atomic_thread_fence(std::memory_order_acquire); }
void store_fence(Thread& /*thread*/) { std::atomic_thread_fence(std::memory_order_release); }
void full_fence(Thread& /*thread*/) { std::atomic_thread_fence(std::memory_order_seq_cst); }

template <class T>
Throws<T> get(Thread& thread, Handle<> /*unsafe*/, Handle<> base, int64_t offset) {
  // Memory may hold any byte where a boolean is read.
  using Stored = std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>;
  Stored value{};
  TRY(access_memory(thread, base, [&] { value = *address_of<volatile Stored>(base, offset); }));
  return static_cast<T>(value);
}

template <class T>
Throws<> put(Thread& thread, Handle<> /*unsafe*/, Handle<> base, int64_t offset, T value) {
  return access_memory(thread, base, [&] { *address_of<volatile T>(base, offset) = value; });
}

template <class T>
Throws<T> get_volatile(Thread& thread, Handle<> unsafe, Handle<> base, int64_t offset) {
  const T value = TRY(get<T>(thread, unsafe, base, offset));
  load_fence(thread);
  return value;
}

template <class T>
Throws<> put_volatile(Thread& thread, Handle<> unsafe, Handle<> base, int64_t offset, T value) {
  store_fence(thread);
  TRY(put(thread, unsafe, base, offset, value));
  full_fence(thread);
  return {};
}

template <class T>
Throws<T> compare_and_exchange(Thread& thread, Handle<> /*unsafe*/, Handle<> base, int64_t offset, T expected,
                               T value) {
  T seen{};
  TRY(access_memory(thread, base,
                    [&] { seen = __sync_val_compare_and_swap(address_of<T>(base, offset), expected, value); }));
  return seen;
}

template <class T>
Throws<bool> compare_and_set(Thread& thread, Handle<> unsafe, Handle<> base, int64_t offset, T expected, T value) {
  return TRY(compare_and_exchange(thread, unsafe, base, offset, expected, value)) == expected;
}

Ref<> get_reference(Thread& /*thread*/, Handle<> /*unsafe*/, Handle<> base, int64_t offset) {
  return load_any_reference(base.get(), offset);
}

// Native memory has no cards, and the collector never sees a reference there.
Throws<> put_reference(Thread& thread, Handle<> unsafe, Handle<> base, int64_t offset, Handle<> value) {
  if (!base) return put(thread, unsafe, base, offset, value.get().bits());
  barrier::store(address_of<Ref<>>(base, offset), value);
  return {};
}

Ref<> get_reference_volatile(Thread& thread, Handle<> unsafe, Handle<> base, int64_t offset) {
  const Ref<> value = get_reference(thread, unsafe, base, offset);
  load_fence(thread);
  return value;
}

Throws<> put_reference_volatile(Thread& thread, Handle<> unsafe, Handle<> base, int64_t offset, Handle<> value) {
  store_fence(thread);
  TRY(put_reference(thread, unsafe, base, offset, value));
  full_fence(thread);
  return {};
}

Throws<Ref<>> exchange_reference(Thread& thread, Handle<> unsafe, Handle<> base, int64_t offset, Handle<> expected,
                                 Handle<> value) {
  if (base) {
    // Even one that fails gives the program what is there.
    load_any_reference(base.get(), offset);
    return barrier::compare_and_exchange(address_of<Ref<>>(base, offset), expected, value);
  }
  return Ref<>::from_bits(
      TRY(compare_and_exchange(thread, unsafe, base, offset, expected.get().bits(), value.get().bits())));
}

Throws<bool> compare_and_set_reference(Thread& thread, Handle<> unsafe, Handle<> base, int64_t offset,
                                       Handle<> expected, Handle<> value) {
  const Ref<> seen = TRY(exchange_reference(thread, unsafe, base, offset, expected, value));
  return seen == expected.get();
}

Ref<> get_uncompressed_object(Thread& /*thread*/, Handle<> /*unsafe*/, int64_t address) {
  return Ref<>(*reinterpret_cast<Object**>(address));
}

// The library makes an OutOfMemoryError of 0.
int64_t allocate_memory(Thread& thread, Handle<> /*unsafe*/, int64_t size) {
  return reinterpret_cast<int64_t>(allocate_direct_memory(thread, size));
}

int64_t reallocate_memory(Thread& thread, Handle<> /*unsafe*/, int64_t address, int64_t size) {
  return reinterpret_cast<int64_t>(reallocate_direct_memory(thread, reinterpret_cast<void*>(address), size));
}

void free_memory(Thread& /*thread*/, Handle<> /*unsafe*/, int64_t address) {
  free_direct_memory(reinterpret_cast<void*>(address));
}

// The library allows the next three only on primitive arrays and native memory. They must not tear an element whose
// size divides the addresses and the length; glibc's moves and fills are at least that wide and start at its bounds.
template <class Access>
Throws<> access_in_pieces(Thread& thread, Handle<> base, Pieces bytes, Access access) {
  constexpr int64_t kPieceSize = kPieceLength * sizeof(int64_t);
  bytes.length = kPieceSize;
  Throws<> outcome;
  in_pieces(thread, bytes, [&](int64_t first, int64_t size) {
    outcome = access_memory(thread, base, [&] { access(first, size); });
    return outcome.ok();
  });
  return outcome;
}

Throws<> set_memory(Thread& thread, Handle<> /*unsafe*/, Handle<> base, int64_t offset, int64_t size, int8_t value) {
  return access_in_pieces(thread, base, {size}, [&](int64_t first, int64_t length) {
    std::memset(address_of<void>(base, offset + first), value, length);
  });
}

using MoveBytes = void(const uint8_t* from, uint8_t* to, size_t size);

Throws<> move_memory(Thread& thread, Handle<> from, int64_t from_offset, Handle<> to, int64_t to_offset, int64_t size,
                     MoveBytes* move) {
  const bool would_overtake = from.get() == to.get() && from_offset < to_offset;
  const Pieces bytes{.count = size, .order = would_overtake ? Order::Backward : Order::Forward};
  return access_in_pieces(thread, from ? to : from, bytes, [&](int64_t first, int64_t length) {
    move(address_of<uint8_t>(from, from_offset + first), address_of<uint8_t>(to, to_offset + first), length);
  });
}

Throws<> copy_memory(Thread& thread, Handle<> /*unsafe*/, Handle<> from, int64_t from_offset, Handle<> to,
                     int64_t to_offset, int64_t size) {
  return move_memory(
      thread, from, from_offset, to, to_offset, size,
      [](const uint8_t* source, uint8_t* target, size_t length) { std::memmove(target, source, length); });
}

uint16_t swapped(uint16_t bits) { return __builtin_bswap16(bits); }
uint32_t swapped(uint32_t bits) { return __builtin_bswap32(bits); }
uint64_t swapped(uint64_t bits) { return __builtin_bswap64(bits); }

template <class Element>
void copy_swapped(const uint8_t* from, uint8_t* to, size_t size) {
  auto copy_one = [&](size_t at) { store_unaligned<Element>(to + at, swapped(load_unaligned<Element>(from + at))); };
  if (to <= from || to >= from + size) {
    for (size_t at = 0; at < size; at += sizeof(Element)) copy_one(at);
  } else {
    for (size_t at = size; at > 0; at -= sizeof(Element)) copy_one(at - sizeof(Element));
  }
}

Throws<> copy_swap_memory(Thread& thread, Handle<> /*unsafe*/, Handle<> from, int64_t from_offset, Handle<> to,
                          int64_t to_offset, int64_t size, int64_t element_size) {
  MoveBytes* move = copy_swapped<uint64_t>;
  if (element_size == 2) move = copy_swapped<uint16_t>;
  if (element_size == 4) move = copy_swapped<uint32_t>;
  return move_memory(thread, from, from_offset, to, to_offset, size, move);
}

// clang-format off
#define ACCESSORS(Word, Type)                                           \
  builtin<KnownMethod::Unsafe_get##Word, get<Type>>,                    \
  builtin<KnownMethod::Unsafe_put##Word, put<Type>>,                    \
  builtin<KnownMethod::Unsafe_get##Word##Volatile, get_volatile<Type>>, \
  builtin<KnownMethod::Unsafe_put##Word##Volatile, put_volatile<Type>>
// clang-format on

constexpr BuiltinRow kUnsafeMemoryNatives[] = {
    ACCESSORS(Boolean, bool),
    ACCESSORS(Byte, int8_t),
    ACCESSORS(Char, uint16_t),
    ACCESSORS(Short, int16_t),
    ACCESSORS(Int, int32_t),
    ACCESSORS(Long, int64_t),
    ACCESSORS(Float, float),
    ACCESSORS(Double, double),
    builtin<KnownMethod::Unsafe_getReference, get_reference>,
    builtin<KnownMethod::Unsafe_putReference, put_reference>,
    builtin<KnownMethod::Unsafe_getReferenceVolatile, get_reference_volatile>,
    builtin<KnownMethod::Unsafe_putReferenceVolatile, put_reference_volatile>,
    builtin<KnownMethod::Unsafe_compareAndSetInt, compare_and_set<int32_t>>,
    builtin<KnownMethod::Unsafe_compareAndSetLong, compare_and_set<int64_t>>,
    builtin<KnownMethod::Unsafe_compareAndSetReference, compare_and_set_reference>,
    builtin<KnownMethod::Unsafe_compareAndExchangeInt, compare_and_exchange<int32_t>>,
    builtin<KnownMethod::Unsafe_compareAndExchangeLong, compare_and_exchange<int64_t>>,
    builtin<KnownMethod::Unsafe_compareAndExchangeReference, exchange_reference>,
    builtin<KnownMethod::Unsafe_getUncompressedObject, get_uncompressed_object>,
    builtin<KnownMethod::Unsafe_loadFence, load_fence>,
    builtin<KnownMethod::Unsafe_storeFence, store_fence>,
    builtin<KnownMethod::Unsafe_fullFence, full_fence>,
    builtin<KnownMethod::Unsafe_allocateMemory0, allocate_memory>,
    builtin<KnownMethod::Unsafe_reallocateMemory0, reallocate_memory>,
    builtin<KnownMethod::Unsafe_freeMemory0, free_memory>,
    builtin<KnownMethod::Unsafe_setMemory0, set_memory>,
    builtin<KnownMethod::Unsafe_copyMemory0, copy_memory>,
    builtin<KnownMethod::Unsafe_copySwapMemory0, copy_swap_memory>,
};

#undef ACCESSORS

}  // namespace

BuiltinTable unsafe_memory_natives() { return kUnsafeMemoryNatives; }

}  // namespace ijen
