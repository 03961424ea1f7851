// Showing native memory to Java.
#pragma once

#include "runtime/calls.h"

namespace ijen {

inline Throws<Ref<>> new_direct_buffer(Thread& thread, void* memory, int64_t size) {
  const auto address = reinterpret_cast<int64_t>(memory);
  if (known::has(KnownMethod::DirectByteBuffer_new_long))
    return upcall_constructor(thread, KnownMethod::DirectByteBuffer_new_long, {address, size});
  return upcall_constructor(thread, KnownMethod::DirectByteBuffer_new_int, {address, static_cast<int32_t>(size)});
}

}  // namespace ijen
