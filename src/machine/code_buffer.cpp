#include "machine/code_buffer.h"

#include "base/spare_memory.h"
#include "base/striped.h"

namespace ijen {
namespace {

struct SharedBuffer {
  Mutex<LockRank::Assembler> mutex;
  CodeBuffer* buffer = nullptr;  // Made when it is first needed.
};
constinit Striped<SharedBuffer> shared_buffers;

// The lowest that is free, so that there are only as many as threads have needed at once.
size_t lock_shared_buffer(CodeBuffer::Lease::Which which) {
  constexpr size_t kRoomForAnother = 64 * MiB;
  for (size_t number = 0; which == CodeBuffer::Lease::Which::Any && number < kStripeCount; ++number) {
    SharedBuffer& shared = shared_buffers[number];
    if (!shared.mutex.try_lock()) continue;
    if (shared.buffer != nullptr || system_has_room_for(kRoomForAnother)) return number;
    shared.mutex.unlock();
    break;
  }
  shared_buffers[0].mutex.lock();
  return 0;
}

}  // namespace

CodeBuffer::Lease::Lease(Which which) : number_(lock_shared_buffer(which)) {
  SharedBuffer& shared = shared_buffers[number_];
  if (shared.buffer == nullptr) shared.buffer = create().release();
  buffer_ = shared.buffer;
}

CodeBuffer::Lease::~Lease() { shared_buffers[number_].mutex.unlock(); }

Code* CodeBuffer::install(CodeParts parts) {
  parts.instructions = instructions();
  Code* code = Code::install(parts);
  start_afresh();
  return code;
}

const uint8_t* CodeBuffer::install_stub(std::string_view name, CodeKind kind) {
  const Code* code = install({.kind = kind, .name = name, .instructions = {}});
  return code != nullptr ? code->start() : nullptr;
}

}  // namespace ijen
