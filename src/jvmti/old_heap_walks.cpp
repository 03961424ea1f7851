// The heap walks of JVMTI 1.0, which older profilers still use.
#include "heap/heap.h"
#include "jvmti/call.h"
#include "jvmti/heap_graph.h"
#include "object/shape.h"
#include "thread/safepoint.h"

namespace ijen::jvmti {
namespace {

Error iterate_over_instances(Call& call, Class& klass, jvmtiHeapObjectFilter filter, jvmtiHeapObjectCallback callback,
                             const void* data) {
  if (callback == nullptr) return JVMTI_ERROR_NULL_POINTER;
  at_safepoint(call.thread, "HeapWalkOperation", [&](std::span<Thread* const> threads) {
    HeapGraph graph(call.thread, threads, call.env);
    bool goes_on = true;
    heap::for_each_reachable(threads, [&](Ref<> object) {
      if (!goes_on || !object->klass().is_subtype_of(klass)) return;
      HeapGraph::Tag tag(graph, object);
      if (filter != JVMTI_HEAP_OBJECT_EITHER && (filter == JVMTI_HEAP_OBJECT_TAGGED) != (tag.value != 0)) return;
      goes_on = callback(graph.class_tag_of(object), static_cast<jlong>(object->size()), &tag.value,
                         const_cast<void*>(data)) != JVMTI_ITERATION_ABORT;
    });
  });
  return kOk;
}

Error iterate_over_heap(Call& call, jvmtiHeapObjectFilter filter, jvmtiHeapObjectCallback callback, const void* data) {
  return iterate_over_instances(call, *loaded_class(KnownClass::Object), filter, callback, data);
}

struct OldCallbacks {
  jvmtiHeapRootCallback root;
  jvmtiStackReferenceCallback stack;
  jvmtiObjectReferenceCallback reference;
  void* data;
};

// The kinds of references have the numbers that they had then, and those of roots are 20 more.
jvmtiIterationControl show_old_edge(HeapGraph& graph, const OldCallbacks& callbacks, const HeapEdge& edge) {
  constexpr int kRootShift = int{JVMTI_HEAP_REFERENCE_JNI_GLOBAL} - int{JVMTI_HEAP_ROOT_JNI_GLOBAL};
  HeapGraph::Tag tag(graph, edge.to);
  const jlong class_tag = graph.class_tag_of(edge.to);
  const auto size = static_cast<jlong>(edge.to->size());
  if (edge.from) {
    const int kind = edge.kind == JVMTI_HEAP_REFERENCE_SUPERCLASS ? int{JVMTI_REFERENCE_CLASS} : int{edge.kind};
    return callbacks.reference(static_cast<jvmtiObjectReferenceKind>(kind), class_tag, size, &tag.value,
                               graph.tag_of(edge.from), edge.info ? edge.info->field.index : -1, callbacks.data);
  }
  const auto kind = static_cast<jvmtiHeapRootKind>(edge.kind - kRootShift);
  if (!edge.info)
    return callbacks.root != nullptr ? callbacks.root(kind, class_tag, size, &tag.value, callbacks.data)
                                     : JVMTI_ITERATION_CONTINUE;
  if (callbacks.stack == nullptr) return JVMTI_ITERATION_CONTINUE;
  const jvmtiHeapReferenceInfoStackLocal& local = edge.info->stack_local;
  return callbacks.stack(kind, class_tag, size, &tag.value, local.thread_tag, local.depth, local.method,
                         edge.kind == JVMTI_HEAP_REFERENCE_STACK_LOCAL ? local.slot : -1, callbacks.data);
}

Error follow_the_old_way(Call& call, Handle<> start, const OldCallbacks& callbacks) {
  at_safepoint(call.thread, "HeapWalkOperation", [&](std::span<Thread* const> threads) {
    HeapGraph graph(call.thread, threads, call.env);
    auto show = [&](const HeapEdge& edge) {
      const jvmtiIterationControl answer = show_old_edge(graph, callbacks, edge);
      if (answer == JVMTI_ITERATION_ABORT) return Onward::Stop;
      return answer == JVMTI_ITERATION_CONTINUE && callbacks.reference != nullptr ? Onward::Follow : Onward::Skip;
    };
    graph.follow(start, show, [](Ref<> /*object*/) { return true; });
  });
  return kOk;
}

Error iterate_over_reachable(Call& call, jvmtiHeapRootCallback root, jvmtiStackReferenceCallback stack,
                             jvmtiObjectReferenceCallback reference, const void* data) {
  return follow_the_old_way(call, nullptr, {root, stack, reference, const_cast<void*>(data)});
}

Error iterate_from_object(Call& call, Instance start, jvmtiObjectReferenceCallback reference, const void* data) {
  return reference != nullptr ? follow_the_old_way(call, start, {nullptr, nullptr, reference, const_cast<void*>(data)})
                              : JVMTI_ERROR_NULL_POINTER;
}

}  // namespace

void bind_old_heap_walks(Table& table) {
  bind<iterate_over_heap, Can::TagObjects>(table.IterateOverHeap);
  bind<iterate_over_instances, Can::TagObjects>(table.IterateOverInstancesOfClass);
  bind<iterate_over_reachable, Can::TagObjects>(table.IterateOverReachableObjects);
  bind<iterate_from_object, Can::TagObjects>(table.IterateOverObjectsReachableFromObject);
}

}  // namespace ijen::jvmti
