#include "continuations/frame_shapes.h"

#include <memory>

#include "code/optimized_info.h"
#include "runtime/allocation.h"
#include "thread/safepoint_counts.h"
#include "verify/frame_map.h"

namespace ijen::continuations {
namespace {

struct ShapeCache {
  static constexpr int kBits = 7;

  FrameShape& place_for(const uint8_t* pc) {
    return shapes[reinterpret_cast<uintptr_t>(pc) * uint64_t{0x9e3779b97f4a7c15} >> (64 - kBits)];
  }

  FrameShape shapes[1 << kBits];
};

// Only a thread that has run a continuation has one.
ShapeCache& this_threads_cache() {
  static thread_local const auto cache = std::make_unique<ShapeCache>();
  return *cache;
}

Throws<Ref<>> keeper_of_optimized(Thread& thread, OptimizedInfo& info) {
  if (const Ref<> keeper = barrier::load_weak(&info.keeper)) return keeper;
  Class& array_class = *loaded_class(KnownClass::Object)->array_class;
  const auto count = static_cast<int32_t>(info.objects.size());
  const auto made = TRY(new_array(thread, array_class, count, Placement::Tenured)).as<ObjectArray>();
  // The code's references are weak, and a marking that is under way will not look into a new array.
  for (int32_t i = 0; i < count; ++i) made->store(i, barrier::load_weak(&info.objects[i]));
  StoredRef other;
  return std::atomic_ref(info.keeper).compare_exchange_strong(other, made) ? made : barrier::take_hold(other);
}

Throws<Ref<>> keeper_of(Thread& thread, const JavaFrame& frame) {
  if (frame.optimized_site() != nullptr)
    return make_handle(thread, TRY(keeper_of_optimized(thread, *frame.code().optimized_info()))).get();
  Method& method = frame.method();
  if (frame.is_compiled() && !method.has_mark(Method::kWasFrozen)) method.marks |= Method::kWasFrozen;
  return barrier::take_hold(method.holder->mirror);
}

// The interpreter's return addresses serve all methods, and what a subroutine's locals hold depends on its caller.
bool follows_from_pc(const JavaFrame& frame) {
  if (frame.optimized_site() != nullptr) return true;
  return frame.is_compiled() && !frame_map_of(frame.method()).has_subroutines();
}

[[gnu::noinline]] Throws<const FrameShape*> find_shape(Thread& thread, Anchor anchor, FrameShape& shape) {
  const JavaFrame frame = JavaFrame::at(anchor);
  if (frame.code().kind() == CodeKind::CallStub) return nullptr;
  shape.keeper = TRY(keeper_of(thread, frame));
  shape.pc = follows_from_pc(frame) ? frame.pc() : nullptr;
  shape.safepoint_count = safepoint_counts.count;

  auto add_to = [&](FrameShape::Places& places) {
    places.clear();
    return [&places, &anchor](StoredRef& slot) {
      places.push_back(static_cast<int32_t>((anchor.frame - reinterpret_cast<uint8_t*>(&slot)) / sizeof(uint64_t)));
    };
  };
  frame.visit_slots(add_to(shape.references), add_to(shape.dead_references));
  return &shape;
}

}  // namespace

// Code is freed, and a keeper moved, only at a safepoint.
Throws<const FrameShape*> shape_of(Thread& thread, Anchor anchor) {
  const uint8_t* pc = *anchor.return_address;
  FrameShape& shape = this_threads_cache().place_for(pc);
  if (shape.pc == pc && shape.safepoint_count == safepoint_counts.count.load(std::memory_order_relaxed)) return &shape;
  return find_shape(thread, anchor, shape);
}

}  // namespace ijen::continuations
