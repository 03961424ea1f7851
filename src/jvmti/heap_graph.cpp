#include "jvmti/heap_graph.h"

#include <bitset>
#include <memory>

#include "code/frame_layout.h"
#include "jvmti/frames.h"
#include "loading/class_space.h"
#include "loading/loader.h"
#include "runtime/virtual_threads.h"
#include "thread/root_table.h"

namespace ijen::jvmti {
namespace {

// A bit for every possible reference, in pages that are made as they are needed.
class ObjectSet {
 public:
  bool add(Ref<> object) {
    std::unique_ptr<Page>& page = pages_[object.bits() / kBitsInPage];
    if (page == nullptr) page = std::make_unique<Page>();
    const bool is_new = !page->test(object.bits() % kBitsInPage);
    page->set(object.bits() % kBitsInPage);
    return is_new;
  }

 private:
  static constexpr size_t kBitsInPage = size_t{1} << 18;
  using Page = std::bitset<kBitsInPage>;

  std::vector<std::unique_ptr<Page>> pages_{(size_t{1} << 32) / kBitsInPage};
};

jvmtiHeapReferenceInfo info_with_index(jint index) { return {.field = {index}}; }

}  // namespace

// The fields of all its interfaces are counted first.
jint HeapGraph::first_field_index(const Class& klass) {
  const auto [found, is_new] = interface_field_counts_.try_emplace(&klass, 0);
  for (const Class* secondary : is_new ? klass.secondaries() : std::span<Meta<Class>>()) {
    if (secondary->is_interface()) found->second += static_cast<jint>(secondary->fields().size());
  }
  return found->second;
}

void HeapGraph::for_each_field(Ref<> object, FunctionRef<void(const Field&, jint)> visit) {
  const bool is_mirror = object->klass().kind == ClassKind::Mirror;
  const Class& klass = is_mirror ? class_of_mirror(object) : object->klass();
  if (klass.file == nullptr) return;
  jint end = first_field_index(klass);
  for (const Class* holder = &klass; holder != nullptr; holder = holder->super)
    end += static_cast<jint>(holder->fields().size());
  for (const Class* holder = &klass; holder != nullptr; holder = is_mirror ? nullptr : holder->super.get()) {
    end -= static_cast<jint>(holder->fields().size());
    for (const Field& field : holder->fields()) {
      if (field.is_static() == is_mirror) visit(field, end + field.index());
    }
  }
}

void HeapGraph::show_thread(const ThreadView& view, Visit visit) {
  const jlong id = view.object() ? known::Thread_tid.get(view.object()) : 0;
  const jlong tag = tag_of(view.object());
  if (view.os_thread() != nullptr) visit({JVMTI_HEAP_REFERENCE_THREAD, nullptr, view.object()});
  // The caller's own are mostly this walk's, but its agent may hold some too.
  for (const Ref<> local : view.is_on_top() ? view.os_thread()->handles.in_use() : std::span<StoredRef>()) {
    visit({JVMTI_HEAP_REFERENCE_JNI_LOCAL,
           nullptr,
           local,
           {{.jni_local = {tag, id, 0, view.newest() ? id_of(view.newest().method()) : nullptr}}}});
  }
  jint depth = 0;
  const uint8_t* shown = nullptr;
  for (const JavaFrame& frame : view.frames()) {
    // Methods that are inlined share their references.
    if (std::exchange(shown, frame.base()) != frame.base()) {
      const ReadableFrame readable(frame);
      readable->visit_references([&](StoredRef& place) {
        const ptrdiff_t slot =
            (readable->base() + frame::kFirstSlot - reinterpret_cast<uint8_t*>(&place)) / frame::kSlotSize;
        const bool is_local = frame.optimized_site() == nullptr && slot >= 0 && slot < frame.method().info->max_locals;
        visit({JVMTI_HEAP_REFERENCE_STACK_LOCAL,
               nullptr,
               place,
               {{.stack_local = {tag, id, depth, id_of(frame.method()), location_of(frame),
                                 is_local ? static_cast<jint>(slot) : -1}}}});
      });
    }
    ++depth;
  }
  for (const LockEntry& entry : view.locks()) visit({JVMTI_HEAP_REFERENCE_MONITOR, nullptr, entry.object});
}

void HeapGraph::show_roots(Visit visit) {
  strong_roots().visit([&](StoredRef& object) { visit({JVMTI_HEAP_REFERENCE_JNI_GLOBAL, nullptr, object}); });
  for (const Class* klass = Loader::boot().space().classes; klass != nullptr; klass = klass->next)
    visit({JVMTI_HEAP_REFERENCE_SYSTEM_CLASS, nullptr, klass->mirror});
  for (Thread* thread : threads_) {
    const ThreadView view = ThreadView::of_platform_thread(*thread);
    show_thread(view, visit);
    if (const std::optional<ThreadView> mounted = ThreadView::of(view.carried())) show_thread(*mounted, visit);
  }
}

void HeapGraph::show_class(Class& klass, Visit visit) {
  const Ref<> mirror = klass.mirror;
  if (klass.file == nullptr) return;
  if (klass.super != nullptr && klass.super->super != nullptr)
    visit({JVMTI_HEAP_REFERENCE_SUPERCLASS, mirror, klass.super->mirror});
  visit({JVMTI_HEAP_REFERENCE_CLASS_LOADER, mirror, known::Class_classLoader.get(mirror)});
  visit({JVMTI_HEAP_REFERENCE_PROTECTION_DOMAIN, mirror, known::Class_protectionDomain.get(mirror)});
  visit({JVMTI_HEAP_REFERENCE_SIGNERS, mirror, known::Class_signers.get(mirror)});
  for (const Class* interface : klass.interfaces()) visit({JVMTI_HEAP_REFERENCE_INTERFACE, mirror, interface->mirror});
  for (jint i = 1; klass.slots != nullptr && i < std::ssize(klass.file->pool()); ++i) {
    const auto index = static_cast<PoolIndex>(i);
    const ijen::Tag tag = klass.file->tag(index);
    const Class* resolved = tag == ijen::Tag::Class ? klass.slot(index).klass.resolved.get() : nullptr;
    const bool is_object = tag == ijen::Tag::String || tag == ijen::Tag::MethodHandle || tag == ijen::Tag::MethodType ||
                           tag == ijen::Tag::Dynamic;
    Ref<> constant = nullptr;
    if (resolved != nullptr) constant = resolved->mirror;
    if (is_object) constant = klass.constants.as<ObjectArray>()->at(klass.file->use(index).number);
    visit({JVMTI_HEAP_REFERENCE_CONSTANT_POOL, mirror, constant, info_with_index(i)});
  }
}

void HeapGraph::show_references(Ref<> object, Visit visit) {
  const Class& klass = object->klass();
  const bool is_mirror = klass.kind == ClassKind::Mirror;
  if (is_mirror) {
    show_class(class_of_mirror(object), visit);
  } else {
    visit({JVMTI_HEAP_REFERENCE_CLASS, object, klass.mirror});
  }
  // The stack of one that is not mounted counts only if the thread is reached.
  if (const std::optional<ThreadView> view = is_virtual(object) ? ThreadView::of(object) : std::nullopt) {
    if (view->os_thread() == nullptr) show_thread(*view, visit);
  }
  for (jint i = 0; klass.kind == ClassKind::ObjectArray && i < object.as<Array>()->length(); ++i)
    visit({JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT, object, object.as<ObjectArray>()->at(i), info_with_index(i)});
  for_each_field(object, [&](const Field& field, jint index) {
    if (field.type() == BasicType::Reference)
      visit({is_mirror ? JVMTI_HEAP_REFERENCE_STATIC_FIELD : JVMTI_HEAP_REFERENCE_FIELD, object,
             object->get<Ref<>>(field.offset), info_with_index(index)});
  });
}

void HeapGraph::follow(Ref<> start, FunctionRef<Onward(const HeapEdge&)> visit, FunctionRef<bool(Ref<>)> expanded) {
  ObjectSet seen;
  std::vector<Ref<>> unexpanded;
  bool goes_on = true;
  auto show = [&](const HeapEdge& edge) {
    if (!goes_on || !edge.to) return;
    const Onward onward = visit(edge);
    goes_on = onward != Onward::Stop;
    if (onward == Onward::Follow && seen.add(edge.to)) unexpanded.push_back(edge.to);
  };
  if (!start) show_roots(show);
  if (start && seen.add(start)) unexpanded.push_back(start);
  while (goes_on && !unexpanded.empty()) {
    const Ref<> object = unexpanded.back();
    unexpanded.pop_back();
    show_references(object, show);
    goes_on = goes_on && expanded(object);
  }
}

}  // namespace ijen::jvmti
