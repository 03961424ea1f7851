// A collector's memory: where it puts objects, and how much of it is in use.
//
// A collector has two halves. Its `Spaces` know the layout of the heap, and its `Plan` knows the order of a collection.
#pragma once

#include <memory>

#include "heap/policy/placement.h"
#include "heap/policy/sizing.h"
#include "heap/reports/statistics.h"
#include "heap/trace/checker.h"
#include "heap/trace/evacuation.h"

namespace ijen::heap {

class Spaces : public CopySpaces {
 public:
  virtual ~Spaces() = default;
  Spaces(const Spaces&) = delete;
  Spaces& operator=(const Spaces&) = delete;

  Reservation& memory() const { return *memory_; }
  SizePolicy& sizes() { return sizes_; }
  const SizePolicy& sizes() const { return sizes_; }

  // Allocation. Any running thread may call these, and none collects.
  virtual Claim claim_tlab(size_t least, size_t wanted) = 0;
  virtual Claim claim(size_t size, Placement placement) = 0;
  // For a thread that cannot collect: takes whatever the heap's limit allows.
  virtual Claim claim_by_growing(size_t size) = 0;
  bool belongs_in_eden(size_t size, Placement placement) const;

  // Figures, in bytes.
  virtual HeapUsage usage() const = 0;
  virtual size_t old_used() const = 0;
  // What old_used() can reach.
  virtual size_t usable_size() const { return sizes_.ceiling(); }
  // What may be resident.
  virtual size_t touched() const = 0;
  // What the heap can hold with the memory that it has committed.
  virtual size_t committed_for_objects() const { return memory_->committed(); }
  // How far a collection can take the pages in use past the sizes.
  virtual size_t overshoot() const { return 0; }

  // The rest is for a safepoint.

  // After a marking: moves all objects to the old generation, with no gaps.
  virtual void compact(Gang& gang, int workers, const Roots& roots) = 0;
  // Gives each space the capacity that sizes() now asks for.
  virtual void apply_sizes() = 0;
  // Gives back the free pages, but for those that the sizes say will soon be needed unless `all` is set.
  virtual void trim(bool all) = 0;
  // For the heap checker.
  virtual HeapLayout layout() const = 0;
  // The lines of -Xlog:gc+heap for a collection that has just ended.
  virtual void log_changes(uint64_t id, const Collection& collection) const = 0;

 protected:
  Spaces(std::unique_ptr<Reservation> memory, const HeapLimits& limits);

  virtual bool fits_eden(size_t size) const = 0;

  const std::unique_ptr<Reservation> memory_;
  SizePolicy sizes_;
};

}  // namespace ijen::heap
