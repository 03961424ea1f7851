#include "machine/c_stubs.h"

#include <string>

#include "base/imaged.h"
#include "code/code_cache.h"
#include "machine/code_buffer.h"

namespace ijen {
namespace {

constexpr size_t kBucketCount = 64;
IMAGED Meta<const CStub> buckets[kBucketCount];

std::string key_of(const CSignature& signature) {
  std::string key;
  auto add = [&](auto number) { key.append(reinterpret_cast<const char*>(&number), sizeof number); };
  auto add_place = [&](CPlace place) {
    add(place.kind);
    add(place.index);
  };
  add(signature.kind);
  add(signature.result);
  add(static_cast<uint8_t>(signature.results.size()));
  for (const CPlace place : signature.results) add_place(place);
  for (const CArgument& argument : signature.arguments) {
    add(argument.type);
    add(argument.slot);
    add_place(argument.place);
  }
  return key;
}

const CStub* find_stub(const CStub* first, std::string_view key) {
  for (const CStub* stub = first; stub != nullptr; stub = stub->next) {
    if (std::string_view(reinterpret_cast<const char*>(stub + 1), stub->key_size) == key) return stub;
  }
  return nullptr;
}

// A program can ask for any number of the linker's stubs. Some room must stay for those that the VM cannot do without.
bool has_room_for_linker() {
  constexpr size_t kKeptForVm = 128 * KiB;
  return code_cache::used() + kKeptForVm <= code_cache::capacity() && metaspace::has_room_for(0);
}

}  // namespace

const CStub* c_stub_for(const CSignature& signature) {
  const std::string key = key_of(signature);
  Meta<const CStub>& bucket = buckets[std::hash<std::string>()(key) % kBucketCount];
  if (const CStub* found = find_stub(bucket.acquire(), key)) return found;
  if (signature.kind != CStubKind::FromSlots && !has_room_for_linker()) return nullptr;

  const CodeBuffer::Lease buffer;
  if (const CStub* made_meanwhile = find_stub(bucket, key)) return made_meanwhile;
  write_c_stub(*buffer, signature);
  const void* code = buffer->install_stub(signature.kind == CStubKind::Upcall ? "stub: upcall" : "stub: call of C");
  if (code == nullptr) return nullptr;
  auto* stub = new (metaspace::permanent().allocate(sizeof(CStub) + key.size()))
      CStub{code, bucket, static_cast<uint32_t>(key.size())};
  key.copy(reinterpret_cast<char*>(stub + 1), key.size());
  bucket.release(stub);
  return stub;
}

const void* make_upcall_entry(const UpcallTarget& target) {
  if (!has_room_for_linker()) return nullptr;
  const CodeBuffer::Lease buffer;
  write_upcall_entry(*buffer, target);
  return buffer->install_stub("stub: upcall entry");
}

}  // namespace ijen
