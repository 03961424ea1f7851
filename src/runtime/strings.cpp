#include "runtime/strings.h"

#include <algorithm>
#include <atomic>
#include <memory>
#include <vector>

#include "base/mutex.h"
#include "base/records.h"
#include "classfile/utf8.h"
#include "runtime/allocation.h"
#include "runtime/exceptions.h"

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

// Open addressing, at most three quarters full. Entries leave only in a collection, so a search needs no lock: it may
// miss a string that is just being added, but what it finds is right.
class InternTable {
 public:
  // Adds `string`, unless it is null, if there is no equal one.
  Ref<> find_or_add(Content content, Ref<> string) {
    const uint32_t hash = Name::hash_of(content.bytes);
    if (const Ref<> found = search(content, hash).string) return found;
    const Locked locked(mutex_);
    const Place place = search(content, hash);
    if (place.string || !string) return place.string;
    const Entry added{string, hash};
    std::atomic_ref(*place.entry).store(added, std::memory_order_release);
    recent_.push_back(added);
    if (++count_ * 4 > entries().size() * 3) rebuild();
    return string;
  }

  void visit(RefVisitor update) {
    const size_t before = count_;
    for (Entry& entry : entries()) {
      if (!entry.string) continue;
      update(entry.string);
      if (!entry.string) --count_;
    }
    if (count_ != before) rebuild();
    outgrown_.clear();
    for (Entry& copy : recent_) update(copy.string);
    std::erase_if(recent_, [](const Entry& copy) { return !copy.string; });
  }

  void visit_young(RefVisitor update, FunctionRef<bool(Ref<>)> is_young) {
    outgrown_.clear();
    std::erase_if(recent_, [&](Entry& copy) {
      if (!is_young(copy.string)) return true;
      size_t at = copy.hash;
      while (entry_at(at).string != copy.string || entry_at(at).hash != copy.hash) ++at;
      update(copy.string);
      entry_at(at).string = copy.string;
      if (!copy.string) close_gap(at);
      return !copy.string;
    });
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
  static constexpr size_t kSmallest = 4096;

  struct alignas(uint64_t) Entry {
    StoredRef string;
    uint32_t hash = 0;
  };
  using Entries = std::vector<Entry>;

  // An entry with the string that it had, which is null if it was free.
  struct Place {
    Entry* entry;
    Ref<> string;
  };

  Entries& entries() const { return *entries_.load(std::memory_order_acquire); }

  Place search(Content content, uint32_t hash) const {
    Entries& all = entries();
    for (size_t at = hash;; ++at) {
      Entry& entry = all[at & (all.size() - 1)];
      const Entry seen = std::atomic_ref(entry).load(std::memory_order_acquire);
      if (!seen.string) return {&entry, nullptr};
      if (seen.hash == hash && content_of(seen.string) == content) return {&entry, barrier::load_weak(&entry.string)};
    }
  }

  Entry& entry_at(size_t index) { return entries()[index & (entries().size() - 1)]; }

  // Moves back the entries that a search could reach only across the gap.
  void close_gap(size_t gap) {
    --count_;
    for (size_t at = gap + 1; entry_at(at).string; ++at) {
      if (((at - entry_at(at).hash) & (entries().size() - 1)) < at - gap) continue;
      entry_at(gap) = std::exchange(entry_at(at), {});
      gap = at;
    }
  }

  void rebuild() {
    Entries fresh(std::max(kSmallest, std::bit_ceil(2 * count_)));
    for (const Entry& entry : entries()) {
      if (!entry.string) continue;
      size_t at = entry.hash;
      while (fresh[at & (fresh.size() - 1)].string) ++at;
      fresh[at & (fresh.size() - 1)] = entry;
    }
    outgrown_.emplace_back(entries_.exchange(new Entries(std::move(fresh))));
  }

  Mutex<LockRank::InternedStrings> mutex_;
  std::atomic<Entries*> entries_ = new Entries(kSmallest);
  std::vector<std::unique_ptr<Entries>> outgrown_;  // A search may be in one of these until the next collection.
  std::vector<Entry> recent_;  // Copies of those that may be young, so that a young collection need not see the rest.
  size_t count_ = 0;
};

InternTable& interned() {
  static auto* const table = new InternTable;
  return *table;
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
  if (const Ref<> existing = interned().find_or_add(content, nullptr)) return existing;
  // The VM interns literals and names, which last as long as their classes.
  return intern(TRY(make_string(thread, content, Placement::Tenured)));
}

Ref<> intern(Ref<> string) { return interned().find_or_add(content_of(string), string); }

void visit_interned_strings(RefVisitor update) { interned().visit(update); }

void save_interned_strings(RecordWriter& writer) { interned().save(writer); }
void restore_interned_strings(RecordReader& reader) { interned().restore(reader); }

void visit_young_interned_strings(RefVisitor update, FunctionRef<bool(Ref<>)> is_young) {
  interned().visit_young(update, is_young);
}

}  // namespace ijen
