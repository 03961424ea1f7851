// IterateThroughHeap and FollowReferences. Both show only objects that can be reached, since the heap is never parsed.
#include "heap/heap.h"
#include "jvmti/call.h"
#include "jvmti/heap_graph.h"
#include "object/shape.h"
#include "runtime/strings.h"
#include "thread/safepoint.h"

namespace ijen::jvmti {
namespace {

class HeapWalk {
 public:
  HeapWalk(HeapGraph& graph, jint filter, const Class* only, const jvmtiHeapCallbacks& callbacks, const void* data)
      : graph_(graph), filter_(filter), only_(only), callbacks_(callbacks), data_(const_cast<void*>(data)) {}

  bool is_aborted() const { return is_aborted_; }

  void show_object(Ref<> object) {
    if (callbacks_.heap_iteration_callback == nullptr || !passes(object)) return;
    HeapGraph::Tag tag(graph_, object);
    note(callbacks_.heap_iteration_callback(graph_.class_tag_of(object), size_of(object), &tag.value, length_of(object),
                                            data_));
  }

  Onward show_edge(const HeapEdge& edge) {
    if (callbacks_.heap_reference_callback == nullptr || !passes(edge.to)) return Onward::Follow;
    HeapGraph::Tag tag(graph_, edge.to);
    HeapGraph::Tag referrer(graph_, edge.from != edge.to ? edge.from : nullptr);
    jlong* referrer_tag = nullptr;
    if (edge.from) referrer_tag = edge.from == edge.to ? &tag.value : &referrer.value;
    const jint answer = callbacks_.heap_reference_callback(
        edge.kind, edge.info ? &*edge.info : nullptr, graph_.class_tag_of(edge.to), graph_.class_tag_of(edge.from),
        size_of(edge.to), &tag.value, referrer_tag, length_of(edge.to), data_);
    note(answer);
    if (is_aborted_) return Onward::Stop;
    return (answer & JVMTI_VISIT_OBJECTS) != 0 ? Onward::Follow : Onward::Skip;
  }

  // Its primitive fields or elements, and the text of a string.
  void show_values(Ref<> object) {
    if (!passes(object)) return;
    HeapGraph::Tag tag(graph_, object);
    const Class& klass = object->klass();
    const jlong class_tag = graph_.class_tag_of(object);
    if (callbacks_.primitive_field_callback != nullptr) {
      graph_.for_each_field(object, [&](const Field& field, jint index) {
        if (field.type() == BasicType::Reference || is_aborted_) return;
        const jvmtiHeapReferenceInfo info{.field = {index}};
        note(callbacks_.primitive_field_callback(
            field.is_static() ? JVMTI_HEAP_REFERENCE_STATIC_FIELD : JVMTI_HEAP_REFERENCE_FIELD, &info, class_tag,
            &tag.value, {.j = object->get_value(field.type(), field.offset).as<jlong>()}, type_of(field.type()),
            data_));
      });
    }
    if (callbacks_.array_primitive_value_callback != nullptr && klass.kind == ClassKind::PrimitiveArray) {
      note(callbacks_.array_primitive_value_callback(
          class_tag, size_of(object), &tag.value, length_of(object), type_of(klass.element_type),
          object->address_at<void>(Array::data_offset(klass.element_type)), data_));
    }
    if (callbacks_.string_primitive_value_callback != nullptr && !is_aborted_ &&
        &klass == loaded_class(KnownClass::String) && known::String_value.get(object)) {
      const StringText text(object);
      std::vector<jchar> units(text.length());
      for (size_t i = 0; i < units.size(); ++i) units[i] = text[i];
      note(callbacks_.string_primitive_value_callback(class_tag, size_of(object), &tag.value, units.data(),
                                                      static_cast<jint>(units.size()), data_));
    }
  }

 private:
  static jlong size_of(Ref<> object) { return static_cast<jlong>(object->size()); }
  static jint length_of(Ref<> object) { return object->klass().is_array() ? object.as<Array>()->length() : -1; }
  static jvmtiPrimitiveType type_of(BasicType type) { return static_cast<jvmtiPrimitiveType>(descriptor_letter(type)); }

  bool passes(Ref<> object) {
    if (is_aborted_ || (only_ != nullptr && &object->klass() != only_)) return false;
    return filter_ == 0 ||
           (filter_ & ((graph_.tag_of(object) != 0 ? JVMTI_HEAP_FILTER_TAGGED : JVMTI_HEAP_FILTER_UNTAGGED) |
                       (graph_.class_tag_of(object) != 0 ? JVMTI_HEAP_FILTER_CLASS_TAGGED
                                                         : JVMTI_HEAP_FILTER_CLASS_UNTAGGED))) == 0;
  }

  void note(jint answer) { is_aborted_ |= (answer & JVMTI_VISIT_ABORT) != 0; }

  HeapGraph& graph_;
  jint filter_;
  const Class* only_;
  const jvmtiHeapCallbacks& callbacks_;
  void* data_;
  bool is_aborted_ = false;
};

Error walk_heap(Call& call, jint filter, jclass klass, const jvmtiHeapCallbacks& callbacks, const void* data,
                FunctionRef<void(std::span<Thread* const>, HeapGraph&, HeapWalk&)> work) {
  Error fault = kOk;
  const Class* only = klass != nullptr ? call.class_from(klass, fault) : nullptr;
  JVMTI_TRY(fault);
  at_safepoint(call.thread, "HeapWalkOperation", [&](std::span<Thread* const> threads) {
    HeapGraph graph(call.thread, threads, call.env);
    HeapWalk walk(graph, filter, only, callbacks, data);
    work(threads, graph, walk);
  });
  return kOk;
}

Error iterate_through_heap(Call& call, jint filter, jclass klass, const jvmtiHeapCallbacks& callbacks,
                           const void* data) {
  return walk_heap(call, filter, klass, callbacks, data,
                   [](std::span<Thread* const> threads, HeapGraph& /*graph*/, HeapWalk& walk) {
                     heap::for_each_reachable(threads, [&](Ref<> object) {
                       walk.show_object(object);
                       walk.show_values(object);
                     });
                   });
}

Error follow_references(Call& call, jint filter, jclass klass, Handle<> start, const jvmtiHeapCallbacks& callbacks,
                        const void* data) {
  return walk_heap(call, filter, klass, callbacks, data,
                   [&](std::span<Thread* const> /*threads*/, HeapGraph& graph, HeapWalk& walk) {
                     graph.follow(
                         start, [&](const HeapEdge& edge) { return walk.show_edge(edge); },
                         [&](Ref<> object) {
                           walk.show_values(object);
                           return !walk.is_aborted();
                         });
                   });
}

}  // namespace

void bind_heap_walks(Table& table) {
  bind<iterate_through_heap, Can::TagObjects>(table.IterateThroughHeap);
  bind<follow_references, Can::TagObjects>(table.FollowReferences);
}

}  // namespace ijen::jvmti
