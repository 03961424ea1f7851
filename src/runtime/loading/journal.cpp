#include "runtime/loading/journal.h"

#include <algorithm>

namespace ijen {

void Journal::add(const JournalEntry& entry) {
  // Each text may use what those before it left, but for a share that is kept for each of those after it.
  constexpr size_t kLeastRoom = 40;
  const std::string_view texts[kTextCount] = {entry.requesting_method, entry.class_name, entry.requesting_class,
                                              entry.detail};
  const Locked locked(mutex_);
  Record& record = records_[count_++ % kCapacity];
  record.event = entry.event;
  record.asked_loader = entry.asked_loader;
  record.defining_loader = entry.defining_loader;
  record.requesting_bci = entry.requesting_bci;
  size_t used = 0;
  for (int i = 0; i < kTextCount; ++i) {
    const size_t length = std::min(texts[i].size(), sizeof record.texts - used - (kTextCount - 1 - i) * kLeastRoom);
    used += texts[i].copy(record.texts + used, length, texts[i].size() - length);
    record.lengths[i] = static_cast<uint8_t>(length);
  }
}

void Journal::for_each(FunctionRef<void(const JournalEntry&)> visit) {
  const Locked locked(mutex_);
  for (uint64_t number = count_ - std::min<uint64_t>(count_, kCapacity); number < count_; ++number) {
    const Record& record = records_[number % kCapacity];
    std::string_view texts[kTextCount];
    const char* next = record.texts;
    for (int i = 0; i < kTextCount; next += record.lengths[i++]) texts[i] = {next, record.lengths[i]};
    visit({.event = record.event,
           .asked_loader = record.asked_loader,
           .defining_loader = record.defining_loader,
           .class_name = texts[1],
           .detail = texts[3],
           .requesting_class = texts[2],
           .requesting_method = texts[0],
           .requesting_bci = record.requesting_bci});
  }
}

}  // namespace ijen
