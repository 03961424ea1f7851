// The optimizer's window on the heap and the class hierarchy. It records what the code comes to rely on, and keeps
// that alive meanwhile. It is used only while the compiler's thread is running.
#pragma once

#include "compiler/ir/graph.h"
#include "thread/handle.h"

namespace ijen {

class Broker {
 public:
  struct FoldedCallSite {
    const ir::Node* site;
    const ir::Node* target;
  };

  Broker(Thread& thread, ir::Graph& graph, bool folds_call_sites)
      : thread_(thread), graph_(graph), scope_(thread), folds_call_sites_(folds_call_sites) {}

  // Lets a collection happen. Any class that has not been kept may be gone afterwards.
  void poll() { thread_.poll(); }
  Class& keep(Class& klass);

  ir::Node* object(Ref<> value);
  Ref<> object_of(const ir::Node* node) const { return objects_[node->value].handle; }
  size_t object_count() const { return objects_.size(); }
  // Whether the code must go when it dies, even if no node names it.
  bool is_needed(size_t number) const { return objects_[number].is_needed; }
  Ref<> object_at(size_t number) const { return objects_[number].handle; }

  // The value of a field or an element that can never change again, or null.
  ir::Node* constant_field(const ir::Node* holder, const Field& field);
  ir::Node* constant_element(const ir::Node* array, int64_t index, BasicType type);

  // Whether no linked class overrides it. If one comes to, the code is invalidated.
  bool assume_final(Method& method);
  const std::vector<Meta<Method>>& assumed_final() const { return assumed_final_; }

  // If one of these is given another target, the code is invalidated.
  const std::vector<FoldedCallSite>& call_sites() const { return call_sites_; }
  bool call_sites_are_unchanged() const;

 private:
  struct Kept {
    Handle<> handle;
    ir::Node* node;
    bool is_needed = false;
  };

  ir::Node* constant(BasicType type, Value value, int stable_dimensions);

  Thread& thread_;
  ir::Graph& graph_;
  HandleScope scope_;
  bool folds_call_sites_;
  std::vector<FoldedCallSite> call_sites_;
  std::vector<Kept> objects_;
  std::vector<Meta<Method>> assumed_final_;
};

}  // namespace ijen
