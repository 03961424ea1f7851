#include "jvmti/tags.h"

#include <algorithm>
#include <memory>

#include "jvmti/call.h"
#include "jvmti/messenger.h"
#include "object/identity_hash.h"
#include "object/shape.h"
#include "runtime/monitors.h"
#include "thread/root_table.h"

namespace ijen::jvmti {
namespace {

uint32_t hash_if_any(Ref<> object) { return hash_in_status(object->status().load(std::memory_order_relaxed)); }

Error get_tag(Call& call, Instance object, jlong& tag) { return give(tag, TagTable::of(call.env).get(object)); }

Error set_tag(Call& call, Instance object, jlong tag) {
  TagTable::of(call.env).set(call.thread, object, tag);
  return kOk;
}

Error get_objects_with_tags(Call& call, jint tag_count, const jlong& first_tag, jint& count, jobject** objects_out,
                            jlong** tags_out) {
  if (tag_count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  std::vector<jlong> wanted(&first_tag, &first_tag + tag_count);
  std::ranges::sort(wanted);
  if (std::ranges::binary_search(wanted, 0)) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  std::vector<Handle<>> objects;
  std::vector<jlong> tags;
  TagTable::of(call.env).for_each([&](Ref<> object, jlong tag) {
    if (!std::ranges::binary_search(wanted, tag)) return;
    if (objects_out != nullptr) objects.push_back(call.root(object));
    tags.push_back(tag);
  });
  if (objects_out != nullptr) call.give_objects(count, *objects_out, objects);
  return tags_out != nullptr ? give_array(count, *tags_out, tags) : give(count, tags.size());
}

Error force_collection(Call& call) {
  collect_and_deliver(call.thread);
  return kOk;
}

Error get_object_size(Call& /*call*/, Instance object, jlong& size) { return give(size, object->size()); }
Error get_object_hash(Call& call, Instance object, jint& hash) {
  return give(hash, identity_hash(call.thread, object));
}

}  // namespace

TagTable& TagTable::of(Env& env) {
  if (TagTable* table = env.tags) return *table;
  auto made = std::make_unique<TagTable>();
  if (TagTable* winner = nullptr; !env.tags.compare_exchange_strong(winner, made.get())) return *winner;
  wake_messenger();
  return *made.release();
}

TagTable::Entries::iterator TagTable::find(Ref<> object) {
  const auto [first, end] = entries_.equal_range(hash_if_any(object));
  const auto found =
      std::find_if(first, end, [&](const auto& row) { return barrier::peek_weak(row.second.place) == object; });
  return found != end ? found : entries_.end();
}

jlong TagTable::get(Ref<> object) {
  if (hash_if_any(object) == 0) return 0;
  const Locked locked(mutex_);
  const auto found = find(object);
  return found != entries_.end() ? found->second.tag : 0;
}

void TagTable::set(Thread& thread, Ref<> object, jlong tag) {
  const Locked locked(mutex_);
  const auto found = find(object);
  if (found == entries_.end()) {
    if (tag != 0) entries_.emplace(identity_hash(thread, object), Entry{weak_roots().add(object), tag});
  } else if (tag != 0) {
    found->second.tag = tag;
  } else {
    weak_roots().remove(found->second.place);
    entries_.erase(found);
  }
}

void TagTable::for_each(FunctionRef<void(Ref<>, jlong)> visit) {
  const Locked locked(mutex_);
  for (const auto& [hash, entry] : entries_) {
    if (const Ref<> object = barrier::peek_weak(entry.place)) visit(object, entry.tag);
  }
}

std::vector<jlong> TagTable::remove_dead() {
  std::vector<jlong> tags;
  const Locked locked(mutex_);
  std::erase_if(entries_, [&](const auto& row) {
    if (barrier::peek_weak(row.second.place)) return false;
    weak_roots().remove(row.second.place);
    tags.push_back(row.second.tag);
    return true;
  });
  return tags;
}

void TagTable::clear() {
  const Locked locked(mutex_);
  for (const auto& [hash, entry] : entries_) weak_roots().remove(entry.place);
  entries_ = {};
}

void bind_tags(Table& table) {
  bind<get_tag, Can::TagObjects>(table.GetTag);
  bind<set_tag, Can::TagObjects>(table.SetTag);
  bind<get_objects_with_tags, Can::TagObjects>(table.GetObjectsWithTags);
  bind<force_collection>(table.ForceGarbageCollection);
  bind<get_object_size>(table.GetObjectSize);
  bind<get_object_hash>(table.GetObjectHashCode);
}

}  // namespace ijen::jvmti
