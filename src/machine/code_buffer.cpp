#include "machine/code_buffer.h"

namespace ijen {
namespace {

Mutex<LockRank::Assembler> lease_mutex;

CodeBuffer& shared_buffer() {
  static CodeBuffer& buffer = *CodeBuffer::create().release();
  return buffer;
}

}  // namespace

CodeBuffer::Lease::Lease() : locked_(lease_mutex), buffer_(shared_buffer()) {}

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
