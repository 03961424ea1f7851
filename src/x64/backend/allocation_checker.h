// Checks register allocation by following what each place really holds, apart from what the allocator believes.
//
// A block starts out with what the first edge into it promised, and every edge must keep that promise. So by induction
// each use finds its value.
#pragma once

#include <map>

#include "x64/backend/places.h"

namespace ijen::ir {

class AllocationChecker {
 public:
  struct Promise {
    Place place;
    const Node* value;
  };

  void start_block(std::span<const Promise> promises);
  void write(Place place, const Node* value) { contents_[place] = value; }
  void copy(Place to, Place from) { contents_[to] = contents_[from]; }
  void clobber_registers();
  // A collection may move the object, and leave behind each copy of a reference but those that it was told of.
  void forget_references_but(std::span<const Place> told);
  void expect(Place place, const Node* value);

  // The first expectation that failed, or nothing.
  const std::string& fault() const { return fault_; }

 private:
  std::map<Place, const Node*> contents_;
  std::string fault_;
};

}  // namespace ijen::ir
