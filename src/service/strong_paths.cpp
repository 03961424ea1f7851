#include "service/strong_paths.h"

#include <algorithm>

#include "loading/unload.h"
#include "object/shape.h"
#include "thread/root_table.h"
#include "thread/stack_walk.h"

namespace ijen::service {
namespace {

template <class Visit>
void for_each_strong_slot(Ref<> object, Visit visit) {
  // That field only chains the references that wait for the Reference Handler.
  const StoredRef* chain =
      object->klass().kind == ClassKind::Reference ? known::Reference_discovered.address(object) : nullptr;
  for_each_reference_run(*object, [&](StoredRef* first, size_t count) {
    for (const StoredRef& slot : std::span(first, count)) {
      if (&slot != chain) visit(slot);
    }
  });
}

PathRoot root_in(const Thread& thread, const JavaFrame& frame) {
  return {PathRoot::Kind::Frame, &thread, &frame.method(), frame.bci()};
}

}  // namespace

StrongPaths::StrongPaths(std::span<Thread* const> threads, size_t most_bytes)
    : most_nodes_(most_bytes / (sizeof(Node) + 1)) {  // One byte is for the bitmap and malloc.
  using Kind = PathRoot::Kind;
  // Of paths that are equally short the earlier root's wins. A thread that runs a loader's code matters more than its
  // context loader, so such frames come first. Other frames come last, since they often hold threads and classes too.
  visit_permanent_classes([&](StoredRef& mirror) { add_root(mirror, {Kind::Class}); });
  for (const Thread* thread : threads) {
    for (const JavaFrame& frame : JavaStack::of_both(*thread))
      add_root(frame.method().holder->mirror, root_in(*thread, frame));
  }
  for (const Thread* thread : threads) add_root(thread->java.object, {Kind::ThreadObject, thread});
  for (const Thread* thread : threads) add_locals(*thread);
  for (Thread* thread : threads)
    thread->visit_roots([&](StoredRef& object) { add_root(object, {Kind::InVm, thread}); });
  strong_roots().visit([&](StoredRef& object) { add_root(object, {Kind::Global}); });

  for (size_t next = 0; next < nodes_.size() && is_complete(); ++next) {
    const Ref<> holder = object(next);
    for_each_strong_slot(holder, [&](const StoredRef& slot) { reach(slot, next); });
    reach(holder->klass().mirror, next);
  }
}

void StrongPaths::add_locals(const Thread& thread) {
  const uint8_t* last_base = nullptr;
  for (const JavaFrame& frame : JavaStack::of_both(thread)) {
    // Inlined methods share a frame, whose references go to the innermost.
    if (std::exchange(last_base, frame.base()) == frame.base()) continue;
    frame.visit_references([&](StoredRef& object) { add_root(object, root_in(thread, frame)); });
  }
}

bool StrongPaths::reach(Ref<> object, size_t holder) {
  if (!object || !is_complete()) return false;
  auto& page = seen_[object.bits() / kPageBits];
  if (page == nullptr) page = std::make_unique<std::bitset<kPageBits>>();
  auto is_seen = (*page)[object.bits() % kPageBits];
  if (is_seen) return false;
  is_seen = true;
  nodes_.push_back({object, static_cast<uint32_t>(holder)});
  return true;
}

void StrongPaths::add_root(Ref<> object, const PathRoot& root) {
  if (reach(object, 0)) roots_.push_back(root);
}

StrongPath StrongPaths::path_to(size_t number) const {
  std::vector<Ref<>> objects{object(number)};
  while (number >= roots_.size()) objects.push_back(object(number = nodes_[number].holder));
  std::ranges::reverse(objects);
  return {roots_[number], std::move(objects)};
}

std::optional<int64_t> offset_of_reference(Ref<> holder, Ref<> held) {
  std::optional<int64_t> offset;
  for_each_strong_slot(holder, [&](const StoredRef& slot) {
    if (!offset && slot == held) offset = reinterpret_cast<const char*>(&slot) - holder->address_at<char>(0);
  });
  return offset;
}

}  // namespace ijen::service
