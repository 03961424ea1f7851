#include "loading/keep.h"

#include "runtime/allocation.h"

namespace ijen {
namespace {

// The list is made of pairs: an object and the rest.
Throws<> push(Thread& thread, const Loader& loader, Ref<> keeper, KnownField<Ref<>> list, Ref<> object) {
  HandleScope scope(thread);
  const Handle<> rooted_keeper = scope.root(keeper);
  const Handle<> rooted_object = scope.root(object);
  const Ref<ObjectArray> pair = TRY(new_object_array(thread, KnownClass::Object, 2));
  pair->store(0, rooted_object);
  const Locked locked(loader.mutex());
  pair->store(1, list.get(rooted_keeper));
  list.set(rooted_keeper, pair);
  return {};
}

}  // namespace

Throws<> keep_with_class(Thread& thread, Class& keeper, Handle<> object) {
  return push(thread, *keeper.loader, keeper.mirror, known::Class_kept, object);
}

Throws<> keep_with_loader(Thread& thread, Loader& keeper, Handle<> object) {
  return push(thread, keeper, keeper.object(), known::ClassLoader_kept, object);
}

Throws<> keep_class_with_class(Thread& thread, Class& keeper, Class& other) {
  if (&keeper == &other || is_permanent(other) || other.arena == &keeper.loader->space()) return {};
  return keep_with_class(thread, keeper, mirror_of(other));
}

}  // namespace ijen
