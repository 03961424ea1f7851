// The journal: the latest loads, definitions, initializations and failures, each with its cause. It is always on.
//
// Entries are copies in a fixed ring, so adding one allocates nothing and none depends on a class staying loaded.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/function_ref.h"
#include "base/futex.h"

namespace ijen {

class Loader;
class Thread;

enum class JournalEvent : uint8_t {
  Loaded,
  Defined,
  Initialized,
  LoadFailed,
  DefinitionFailed,
  LinkFailed,
  InitializationFailed,
};

struct JournalEntry {
  static constexpr uint32_t kNoLoader = UINT32_MAX;

  JournalEvent event;
  uint32_t asked_loader;  // Both are Loader::serial().
  uint32_t defining_loader;
  std::string_view class_name;
  std::string_view detail;  // The source of a definition, or the class of the exception of a failure.
  // What the thread was running; empty if the VM itself asked.
  std::string_view requesting_class;
  std::string_view requesting_method;
  uint16_t requesting_bci;
};

class Journal {
 public:
  static constexpr size_t kCapacity = 512;

  // Texts that do not fit lose their beginnings.
  void add(const JournalEntry& entry);
  // Oldest first. The texts last for the call, which must not reach a safepoint.
  void for_each(FunctionRef<void(const JournalEntry&)> visit);

 private:
  static constexpr int kTextCount = 4;

  struct Record {
    uint32_t asked_loader;
    uint32_t defining_loader;
    uint16_t requesting_bci;
    JournalEvent event;
    uint8_t lengths[kTextCount];
    char texts[241];
  };

  Mutex mutex_;
  uint64_t count_ = 0;
  Record records_[kCapacity] = {};
};

Journal& journal();

// Add an entry for what the current thread is doing. A failure's exception is pending.
void note_event(Thread& thread, JournalEvent event, std::string_view class_name, const Loader& asked,
                const Loader& defining, std::string_view source = {});
void note_failure(Thread& thread, JournalEvent event, std::string_view class_name, const Loader& asked);

}  // namespace ijen
