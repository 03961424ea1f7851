// The heap as JVMTI shows it: roots, and references with their kinds. All of it is for a safepoint.
#pragma once

#include <span>
#include <unordered_map>

#include "jvmti/tags.h"
#include "object/class.h"
#include "runtime/thread_view.h"

namespace ijen::jvmti {

struct HeapEdge {
  jvmtiHeapReferenceKind kind;
  Ref<> from;  // Null for a root.
  Ref<> to;
  std::optional<jvmtiHeapReferenceInfo> info = {};
};

enum class Onward : uint8_t { Follow, Skip, Stop };

class HeapGraph {
 public:
  HeapGraph(Thread& thread, std::span<Thread* const> threads, Env& env)
      : thread_(thread), threads_(threads), tags_(TagTable::of(env)) {}

  // Shows each reference once, from the roots or else from `start`. `expanded` is shown each object whose references
  // are shown, and may end the walk.
  void follow(Ref<> start, FunctionRef<Onward(const HeapEdge&)> visit, FunctionRef<bool(Ref<>)> expanded);

  // An instance's own, or the static ones of the class that it mirrors, with the indexes that JVMTI gives them.
  void for_each_field(Ref<> object, FunctionRef<void(const Field& field, jint index)> visit);

  jlong tag_of(Ref<> object) { return object ? tags_.get(object) : 0; }
  jlong class_tag_of(Ref<> object) { return object ? tags_.get(object->klass().mirror) : 0; }

  // An object's tag, for a callback that may change it.
  class Tag {
   public:
    Tag(HeapGraph& graph, Ref<> object)
        : graph_(graph), object_(object), before_(graph.tag_of(object)), value(before_) {}
    ~Tag() {
      if (value != before_) graph_.tags_.set(graph_.thread_, object_, value);
    }
    Tag(const Tag&) = delete;
    Tag& operator=(const Tag&) = delete;

   private:
    HeapGraph& graph_;
    Ref<> object_;
    jlong before_;

   public:
    jlong value;
  };

 private:
  using Visit = FunctionRef<void(const HeapEdge&)>;
  void show_roots(Visit visit);
  void show_thread(const ThreadView& view, Visit visit);
  void show_class(Class& klass, Visit visit);
  void show_references(Ref<> object, Visit visit);
  jint first_field_index(const Class& klass);

  Thread& thread_;
  std::span<Thread* const> threads_;
  TagTable& tags_;
  std::unordered_map<const Class*, jint> interface_field_counts_;
};

}  // namespace ijen::jvmti
