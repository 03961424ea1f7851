// What escape analysis knows at one point of the program: the objects that it follows, and what they hold.
#pragma once

#include <map>
#include <vector>

#include "optimizer/ir/node.h"

namespace ijen::ir {

// A field or an element.
struct FieldValue {
  int32_t offset;
  BasicType type;
  uint32_t alias;
  Node* value;  // It may be the name of another object.
};

// An object has a *name*, which is a VirtualObject node. The name stays the same when the object is made.
struct FollowedObject {
  Node* name;
  const Node* origin;                   // Its allocation. If it merges several objects, that of the first.
  std::vector<FieldValue> fields = {};  // Any other is zero.
  const FrameState* trace = nullptr;    // Of a throwable: where its stack trace was filled in.
  int lock_count = 0;
  Node* made = nullptr;         // The real object, once there is one. The fields then mean nothing.
  Node* description = nullptr;  // Its VirtualState, for as long as that is right.

  const FieldValue* field_at(int32_t offset) const;
  void set(const FieldValue& field);
  FollowedObject renamed(Node* new_name) const { return {new_name, origin, fields, trace, lock_count}; }
};

// A place at which the interpreter can take over.
struct ResumePoint {
  FrameState* state = nullptr;
  std::span<Node*> virtual_states = {};
};

class VirtualHeap {
 public:
  // Since this point nothing has happened that other code could see, so the interpreter may do it all again. Making an
  // object needs such a point, since that may collect or throw.
  ResumePoint resume;
  const Node* resume_node = nullptr;  // Whose state that is.

  void set_resume(const Node* node, ResumePoint point) {
    resume_node = node;
    resume = point;
  }

  bool is_empty() const { return objects_.empty(); }
  FollowedObject& add(FollowedObject object);

  // Null unless the value is the name of one of its objects.
  FollowedObject* find(const Node* value);
  // The same, for an object that has not been made.
  FollowedObject* find_virtual(const Node* value);

  void forget_descriptions();

 private:
  std::map<uint32_t, FollowedObject> objects_;  // By the name's id.
};

// Counts the references to virtual objects. One that has a single reference can change its name unnoticed, since no
// comparison could show that it is not the same object.
class ReferenceCounts {
 public:
  explicit ReferenceCounts(VirtualHeap& heap) : heap_(&heap) {}

  void add(const Node* value);
  bool is_unshared(const Node* name) const;

 private:
  VirtualHeap* heap_;
  std::map<uint32_t, int> counts_;  // By the name's id.
};

}  // namespace ijen::ir
