#include "jni/loans.h"

#include <algorithm>
#include <cstdlib>
#include <unordered_map>

#include "base/mutex.h"

namespace ijen::jni {
namespace {

constexpr size_t kGuardSize = 32;
constexpr uint8_t kGuardByte = 0xa5;

struct Loan {
  void* original;
  size_t size;
  std::string_view taker;
};

constinit Mutex<LockRank::Leaf> loans_mutex;

std::unordered_map<const void*, Loan>& loans() {
  static auto* const map = new std::unordered_map<const void*, Loan>;
  return *map;
}

std::optional<Loan> find_loan(const void* copy, bool ends_it) {
  const Locked locked(loans_mutex);
  const auto found = loans().find(copy);
  if (found == loans().end()) return std::nullopt;
  const Loan loan = found->second;
  if (ends_it) loans().erase(found);
  return loan;
}

bool is_intact(const uint8_t* guard) { return std::count(guard, guard + kGuardSize, kGuardByte) == kGuardSize; }

}  // namespace

void* lend(const void* original, size_t size, std::string_view taker) {
  auto* block = static_cast<uint8_t*>(std::malloc(size + 2 * kGuardSize));
  if (block == nullptr) return nullptr;
  uint8_t* copy = std::fill_n(block, kGuardSize, kGuardByte);
  std::fill_n(std::copy_n(static_cast<const uint8_t*>(original), size, copy), kGuardSize, kGuardByte);
  const Locked locked(loans_mutex);
  loans()[copy] = {const_cast<void*>(original), size, taker};
  return copy;
}

void* take_back(const CallCheck& check, const void* copy, std::string_view taker, jint mode) {
  if (mode != 0 && mode != JNI_COMMIT && mode != JNI_ABORT) check.fail(fmt::format("there is no mode {}", mode));
  const std::optional<Loan> loan = find_loan(copy, mode != JNI_COMMIT);
  if (!loan) check.fail("the memory is not from JNI, or has been released already");
  if (loan->taker != taker) check.fail(fmt::format("the memory must be given to {}", loan->taker));
  const auto* bytes = static_cast<const uint8_t*>(copy);
  if (!is_intact(bytes - kGuardSize) || !is_intact(bytes + loan->size))
    check.fail("there has been a write outside the bounds");
  if (mode != JNI_ABORT) std::memcpy(loan->original, bytes, loan->size);
  if (mode != JNI_COMMIT) std::free(const_cast<uint8_t*>(bytes - kGuardSize));
  return loan->original;
}

}  // namespace ijen::jni
