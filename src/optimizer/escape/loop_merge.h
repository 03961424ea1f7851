// What escape analysis knows at a loop's header, where it has yet to see the back edge.
//
// So it starts from the best case: each object stays virtual, no field changes, and a phi that starts with a virtual
// object gets one like it in each iteration. If the back edge shows otherwise, it gives that hope up and the loop is
// walked again.
//
//   sum = new Point(0);                          x = 0;
//   while (...) sum = new Point(sum.x + 1);      while (...) x = x + 1;
#pragma once

#include <map>
#include <optional>
#include <set>

#include "optimizer/escape/draft.h"

namespace ijen::ir {

class LoopMerge {
 public:
  LoopMerge(Draft& draft, const Loop& loop) : draft_(draft), loop_(loop) {}

  // Starts the draft of the header, with its heap and its phis.
  void enter();
  // After the loop's blocks. Gives the phis their second inputs, or gives false if the loop must be walked again.
  bool close();

 private:
  // Where a value is kept: in a phi, or in a field of the object that has that origin.
  struct Place {
    uint32_t owner_id;
    int32_t offset;

    static Place of_phi(const Node& phi) { return {phi.id, 0}; }
    static Place of_field(const FollowedObject& object, int32_t offset) { return {object.origin->id, offset}; }
    bool operator<(const Place& other) const {
      return std::pair(owner_id, offset) < std::pair(other.owner_id, other.offset);
    }
  };

  void attempt_to_enter();
  void keep(Node* value);
  Node* start_varying(Node* value, Place place, KnownType known);
  void start_object(Node* name, const FollowedObject& on_entry);

  void attempt_to_close();
  void close_kept(Node* value);
  void close_varying(Node* at_header, Node* at_latch, Place place);
  void close_object(const FollowedObject& at_header, const FollowedObject& at_latch);

  Draft& draft_;
  const Loop& loop_;

  // What earlier walks have shown.
  std::set<uint32_t> escaping_origins_;  // Such objects are made before the loop.
  std::map<Place, FieldValue> varying_;  // The fields that the loop changes.
  std::set<Place> places_of_real_objects_;

  // Of this walk.
  VirtualHeap at_header_;
  std::optional<ReferenceCounts> references_;
  std::set<const Node*> closed_;
  std::map<Place, FieldValue> newly_varying_;
  bool is_stable_ = true;
};

}  // namespace ijen::ir
