#include "runtime/strings.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <memory>
#include <vector>

#include "base/processor.h"
#include "base/records.h"
#include "base/striped.h"
#include "classfile/utf8.h"
#include "runtime/allocation.h"
#include "runtime/exceptions.h"
#include "thread/safepoint_counts.h"

namespace ijen {
namespace {

// A string's value and coder, which are the same for equal strings.
struct Content {
  std::string_view bytes;
  bool latin1;

  bool operator==(const Content&) const = default;
};

Content content_of(Ref<> string) {
  const StringText text(string);
  return {{reinterpret_cast<const char*>(text.bytes().data()), text.bytes().size()}, text.is_latin1()};
}

// The result may point into `storage`.
Content decode(std::string_view text, std::string& storage) {
  uint8_t seen = 0;
  for (const char byte : text) seen |= byte;
  if (seen < 0x80) return {text, true};
  const bool latin1 = fits_latin1(text);
  storage.resize(utf16_length(text) * (latin1 ? 1 : 2));
  if (latin1) {
    decode_utf8(text, reinterpret_cast<uint8_t*>(storage.data()));
  } else {
    decode_utf8(text, reinterpret_cast<char16_t*>(storage.data()));
  }
  return {storage, latin1};
}

Throws<Ref<>> make_string(Thread& thread, Content content, Placement placement) {
  HandleScope scope(thread);
  const auto size = static_cast<int32_t>(std::min<size_t>(content.bytes.size(), INT32_MAX));
  Class& bytes = primitive_array_class(BasicType::Byte);
  const Handle<ByteArray> value = scope.root(TRY(new_array(thread, bytes, size, placement)).as<ByteArray>());
  std::copy(content.bytes.begin(), content.bytes.end(), reinterpret_cast<char*>(value->data()));
  const Ref<> string = TRY(new_instance(thread, *loaded_class(KnownClass::String), placement));
  known::String_value.set(string, value.get());
  known::String_coder.set(string, content.latin1 ? 0 : 1);
  return string;
}

// Adding a string writes two cache lines, which other threads have mostly written last. It is quicker to ask for both
// at once, but a thread that only finds strings must leave them shared. So it goes by what it did the last time.
thread_local constinit bool has_just_added = false;

// Open addressing, at most three quarters full. An entry whose string has died keeps its hash and is passed over, until
// the table is rebuilt. So a search needs no lock: it may miss a string that is just being added, but what it finds is
// right. And the collector can work on the table while the program runs.
class InternTable {
 public:
  // Adds `string`, unless it is null, if there is no equal one.
  Ref<> find_or_add(const Content& content, uint32_t hash_of_content, Ref<> string) {
    const uint32_t hash = hash_of_content | kIsUsed;
    if (std::exchange(has_just_added, false)) {
      prefetch_for_writing(&home_of(hash));
      prefetch_for_writing(&mutex_);
    }
    if (const Ref<> found = search(content, hash).string) return found;
    const Locked locked(mutex_);
    const Place place = search(content, hash);
    if (place.string || !string) return place.string;
    const bool was_free = place.entry->hash == 0;
    std::atomic_ref(*place.entry).store({string, hash}, std::memory_order_release);
    has_just_added = true;
    newest_[newest_count_++] = hash;
    if (newest_count_ == newest_.size()) move_newest_to_recent();
    if (was_free && ++count_ * 4 > entries().size() * 3) rebuild();
    return string;
  }

  void visit(RefVisitor update) {
    forget_outgrown();
    size_t live = 0;
    for_each_string([&](Entry& entry) {
      update(entry.string);
      if (barrier::load_raw(&entry.string)) ++live;
    });
    const Locked locked(mutex_);
    if (live < count_ / 2) rebuild();
  }

  void visit_young(RefVisitor update, FunctionRef<bool(Ref<>)> is_young) {
    forget_outgrown();
    const std::vector<uint32_t> hashes = take_recent();
    std::vector<uint32_t> still_young;
    auto stays_young = [&](Entry& entry) {
      if (!is_young(barrier::load_raw(&entry.string))) return false;
      update(entry.string);
      const Ref<> string = barrier::load_raw(&entry.string);
      return string && is_young(string);
    };
    if (hashes.size() * kEntriesWorthASearch > entries().size()) {
      for_each_string([&](Entry& entry) {
        if (stays_young(entry)) still_young.push_back(entry.hash);
      });
    } else {
      for (size_t i = 0; i < hashes.size(); ++i) {
        prefetch_ahead(std::span(hashes).subspan(i));
        bool has_young = false;
        for_each_with(hashes[i], [&](Entry& entry) {
          has_young |= stays_young(entry);
          return true;
        });
        if (has_young) still_young.push_back(hashes[i]);
      }
    }
    const Locked locked(mutex_);
    recent_.insert(recent_.end(), still_young.begin(), still_young.end());
  }

  void save(RecordWriter& writer) const {
    writer.put(count_);
    writer.put_array<Entry>(entries());
  }

  void restore(RecordReader& reader) {
    count_ = reader.get<size_t>();
    const std::span<const Entry> saved = reader.get_array<Entry>();
    entries().assign(saved.begin(), saved.end());
  }

 private:
  static constexpr size_t kSmallest = 128;
  static constexpr size_t kEntriesWorthASearch = 8;  // Going through so many in order takes as long as finding one.
  static constexpr uint32_t kIsUsed = 1U << 31;      // In the hash of each entry that is not free.

  struct alignas(uint64_t) Entry {
    StoredRef string;
    uint32_t hash = 0;
  };
  using Entries = std::vector<Entry>;

  // The string that a search has found, or else null and an entry for it.
  struct Place {
    Entry* entry;
    Ref<> string;
  };

  struct Outgrown {
    std::unique_ptr<Entries> entries;
    uint64_t safepoints;  // Before it was replaced.
  };

  Entries& entries() const { return *entries_.load(std::memory_order_acquire); }

  // Where a search begins.
  const Entry& home_of(uint32_t hash) const {
    const Entries& all = entries();
    return all[hash & (all.size() - 1)];
  }

  // The entries that have a string. Those of a stretch are picked out first, which needs no branch that the processor
  // could guess wrong, and lets it fetch their strings together.
  template <class Visit>
  void for_each_string(Visit visit) const {
    Entries& all = entries();
    for (size_t first = 0; first < all.size(); first += kSmallest) {
      std::array<Entry*, kSmallest> picked;
      size_t count = 0;
      for (Entry& entry : std::span(all).subspan(first, kSmallest)) {
        picked[count] = &entry;
        count += barrier::load_raw(&entry.string) ? 1 : 0;
      }
      const std::span used(picked.data(), count);
      for (const Entry* entry : used) __builtin_prefetch(barrier::load_raw(&entry->string).get());
      for (Entry* entry : used) {
        if (barrier::load_raw(&entry->string)) visit(*entry);
      }
    }
  }

  // Until `visit` gives false. Gives that entry, or the free one that ends the search.
  template <class Visit>
  [[gnu::always_inline]] Entry& for_each_with(uint32_t hash, Visit visit) const {
    Entries& all = entries();
    for (size_t at = hash;; ++at) {
      Entry& entry = all[at & (all.size() - 1)];
      const uint32_t seen = std::atomic_ref(entry).load(std::memory_order_acquire).hash;
      if (seen == 0 || (seen == hash && !visit(entry))) return entry;
    }
  }

  // The entries and their strings are scattered, so each is fetched some steps before its turn.
  void prefetch_ahead(std::span<const uint32_t> hashes) const {
    constexpr size_t kStringsAhead = 8, kEntriesAhead = 16;
    if (hashes.size() <= kEntriesAhead) return;
    __builtin_prefetch(&home_of(hashes[kEntriesAhead]));
    const Entry& entry = for_each_with(hashes[kStringsAhead], [](Entry& /*entry*/) { return false; });
    __builtin_prefetch(barrier::load_raw(&entry.string).get());
  }

  Place search(const Content& content, uint32_t hash) const {
    Ref<> found;
    // A word that is interned and dies again and again must not leave an entry each time.
    Entry* dead = nullptr;
    Entry& last = for_each_with(hash, [&](Entry& entry) {
      const Ref<> string = barrier::peek_weak(&entry.string);
      if (!string) dead = &entry;
      if (string && content_of(string) == content) found = barrier::take_hold(string);
      return !found;
    });
    return {dead != nullptr ? dead : &last, found};
  }

  // With the mutex. The barriers do for the new table what a collector may be doing for the old.
  void rebuild() {
    Entries live;
    for (const Entry& entry : entries()) {
      if (const Ref<> string = barrier::peek_weak(&entry.string)) live.push_back({string, entry.hash});
    }
    count_ = live.size();
    auto fresh = std::make_unique<Entries>(std::max(kSmallest, std::bit_ceil(2 * count_)));
    const size_t mask = fresh->size() - 1;
    for (const Entry& entry : live) {
      size_t at = entry.hash;
      while ((*fresh)[at & mask].hash != 0) ++at;
      (*fresh)[at & mask] = entry;
    }
    outgrown_.push_back({std::unique_ptr<Entries>(entries_.exchange(fresh.release())), safepoint_counts.count});
  }

  // A search may be in an old table until the next safepoint.
  void forget_outgrown() {
    const Locked locked(mutex_);
    std::erase_if(outgrown_, [](const Outgrown& table) { return table.safepoints != safepoint_counts.count; });
  }

  void move_newest_to_recent() {
    recent_.insert(recent_.end(), newest_.begin(), newest_.begin() + std::exchange(newest_count_, 0));
  }

  std::vector<uint32_t> take_recent() {
    const Locked locked(mutex_);
    move_newest_to_recent();
    return std::exchange(recent_, {});
  }

  std::atomic<Entries*> entries_ = new Entries(kSmallest);
  // These four fill one cache line, apart from what a search reads.
  alignas(64) Mutex<LockRank::InternedStrings> mutex_;
  uint32_t newest_count_ = 0;
  size_t count_ = 0;                   // Of the entries that are not free.
  std::array<uint32_t, 12> newest_{};  // On their way to recent_.
  std::vector<Outgrown> outgrown_;
  std::vector<uint32_t> recent_;  // The hashes of those that may be young, so that a young collection need not see all.
};

// There are many, so that threads which add strings seldom wait for one another, and none waits long for a rebuilding.
Striped<InternTable>& interned() {
  static auto* const tables = new Striped<InternTable>;
  return *tables;
}

Ref<> find_or_intern(const Content& content, Ref<> string) {
  constexpr int kBitsForEntry = 26;  // The higher ones choose the table.
  const uint32_t hash = Name::hash_of(content.bytes);
  return interned()[hash >> kBitsForEntry].find_or_add(content, hash, string);
}

template <class Chars>
std::string encode(Chars chars) {
  std::string text(utf8_length(chars), '\0');
  encode_utf8(chars, text.data());
  return text;
}

}  // namespace

Throws<Ref<>> new_string(Thread& thread, std::string_view text) {
  std::string storage;
  return make_string(thread, decode(text, storage), Placement::Young);
}

Throws<Ref<>> new_string(Thread& thread, std::span<const char16_t> text) {
  if (std::all_of(text.begin(), text.end(), [](char16_t unit) { return unit <= 0xff; })) {
    const std::string narrow(text.begin(), text.end());
    return make_string(thread, {narrow, true}, Placement::Young);
  }
  return make_string(thread, {{reinterpret_cast<const char*>(text.data()), text.size_bytes()}, false},
                     Placement::Young);
}

std::string to_utf8(Ref<> string) {
  const StringText text(string);
  return text.is_latin1() ? encode(text.latin1()) : encode(text.utf16());
}

Throws<Ref<>> intern(Thread& thread, std::string_view text) {
  checks::may_reach_safepoint();
  std::string storage;
  const Content content = decode(text, storage);
  if (const Ref<> existing = find_or_intern(content, nullptr)) return existing;
  // The VM interns literals and names, which last as long as their classes.
  return intern(TRY(make_string(thread, content, Placement::Tenured)));
}

Ref<> intern(Ref<> string) { return find_or_intern(content_of(string), string); }

void visit_interned_strings(RefVisitor update) {
  interned().for_each([&](InternTable& table) { table.visit(update); });
}

void save_interned_strings(RecordWriter& writer) {
  interned().for_each([&](const InternTable& table) { table.save(writer); });
}
void restore_interned_strings(RecordReader& reader) {
  interned().for_each([&](InternTable& table) { table.restore(reader); });
}

void visit_young_interned_strings(size_t table, RefVisitor update, FunctionRef<bool(Ref<>)> is_young) {
  interned()[table].visit_young(update, is_young);
}

}  // namespace ijen
