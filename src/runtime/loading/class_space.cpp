#include "runtime/loading/class_space.h"

#include <algorithm>

#include "base/flags.h"
#include "heap/heap.h"
#include "runtime/exceptions.h"
#include "runtime/journal/faults.h"
#include "runtime/loading/loader.h"
#include "runtime/native_memory.h"

namespace ijen {
namespace {

ClassSpace* first_alone = nullptr;

constinit std::atomic<size_t> exempt_bytes = 0;
// Since the last collection that looked for dead classes.
constinit std::atomic<size_t> unloadable_growth = 0;
constinit std::atomic<size_t> survivor_bytes = 0;

size_t bytes_in_use() { return metaspace::used() + class_counts.file_bytes; }

// The rest of metaspace is for what classes allocate as they run, which cannot fail.
bool is_nearly_exhausted() { return metaspace::used() > metaspace::capacity() / 4 * 3; }

bool exceeds_limit(size_t more) {
  return is_nearly_exhausted() || class_metadata_bytes() + more > flags.MaxMetaspaceSize;
}

Throws<> relieve(Thread& thread, FunctionRef<bool()> is_full) {
  for (const CollectionCause cause : {CollectionCause::Metaspace, CollectionCause::MetaspaceFull}) {
    heap::collect(thread, cause);
    if (!is_full()) return {};
  }
  note_full_metaspace(thread);
  return raise_out_of_memory(thread, "Metaspace");
}

// Defining a class, and again linking it, takes about as much as its file.
Throws<> ask_budget(Thread& thread, const ClassFile& file) {
  const Grant grant(thread, file.block_size() + sizeof(Class), Need::Vital, "a class");
  if (!grant) return raise_out_of_memory(thread, "Metaspace");
  return {};
}

// A program that loads only through the built-in loaders never pays for a collection that could free nothing.
bool is_worth_collecting() {
  const size_t in_use = bytes_in_use();
  return in_use > std::max<size_t>(flags.MetaspaceSize, 2 * survivor_bytes) && unloadable_growth > in_use / 8;
}

}  // namespace

void enlist_class(Class& klass) {
  ClassSpace& space = ClassSpace::of(klass);
  if (space.life == ClassSpace::Life::Alone && space.classes == nullptr) {
    space.next_alone = std::exchange(first_alone, &space);
  }
  klass.next = std::exchange(space.classes, &klass);
  if (klass.file != nullptr) class_counts.file_bytes += klass.file->block_size();
}

void for_each_space(FunctionRef<void(ClassSpace&)> visit) {
  Loader::for_each([&](Loader& loader) { visit(loader.space()); });
  for (ClassSpace* space = first_alone; space != nullptr; space = space->next_alone) visit(*space);
}

bool is_published(const Class& klass) {
  if (klass.is_array()) return klass.component->array_class == &klass;
  return klass.is_primitive() || klass.has(trait::kHidden) || klass.loader->find(klass.name) == &klass;
}

void free_empty_spaces() {
  for (ClassSpace** link = &first_alone; *link != nullptr;) {
    if ((*link)->classes == nullptr) {
      delete std::exchange(*link, (*link)->next_alone);
    } else {
      link = &(*link)->next_alone;
    }
  }
}

void note_unloading() {
  unloadable_growth = 0;
  survivor_bytes = bytes_in_use();
}

size_t class_metadata_bytes() {
  const size_t in_use = bytes_in_use();
  return in_use - std::min<size_t>(in_use, exempt_bytes);
}

Throws<> make_room_for(Thread& thread, const ClassFile& file, bool can_be_unloaded) {
  const size_t size = file.block_size();
  if (can_be_unloaded) unloadable_growth += size + sizeof(Class);
  if (exceeds_limit(size)) {
    TRY(relieve(thread, [&] { return exceeds_limit(size); }));
  } else if (can_be_unloaded && is_worth_collecting()) {
    heap::collect_soon(thread, CollectionCause::Metaspace);
  }
  return ask_budget(thread, file);
}

Throws<> make_room_to_link(Thread& thread, const Class& klass) {
  if (is_nearly_exhausted()) TRY(relieve(thread, [] { return is_nearly_exhausted(); }));
  return ask_budget(thread, *klass.file);
}

void exempt_from_limit(const ClassFile& file) { exempt_bytes += file.block_size(); }

}  // namespace ijen
