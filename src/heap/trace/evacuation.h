// Copying the live objects out of the collected zones: every collector's young collection, and G1's mixed one.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "heap/space/reservation.h"
#include "heap/trace/gang.h"
#include "heap/trace/roots.h"

namespace ijen::heap {

enum class Destination : uint8_t { Survivors, Old };

// Where copies go. Several threads call it at once.
class CopySpaces {
 public:
  // Between `least` and `wanted` bytes, or none.
  virtual Extent claim_for_copies(Destination destination, size_t least, size_t wanted) = 0;
  // The unwritten end of such a claim. False if it stays a gap.
  virtual bool give_back(Destination destination, Extent unused) = 0;

 protected:
  ~CopySpaces() = default;
};

struct EvacuationOrder {
  std::span<const Extent> old_parts{};  // Their dirty cards are roots. Each begins with a block, and is a fair share.
  uint32_t tenuring_threshold = 0;
  int workers = 1;
  bool is_expected_to_be_long = false;  // All workers then start at once.
  bool moves_old_objects = false;
  uint32_t merged_groups = 0;              // The cards that refer to these are roots too.
  const CardTable* taken_cards = nullptr;  // If given, each card that is cleaned is dirtied there.
  // The program runs meanwhile. The roots are then on Reservation::earlier_cards, and no reference is weak.
  bool is_concurrent = false;
  bool lists_promoted = false;
  bool skips_unmarked = false;    // A marking has ended, and the old objects that it has not reached are dead.
  bool fails_promotions = false;  // Some, for testing.
  bool fails_copies = false;
};

// The bytes among the survivors that have each age.
using AgeTable = std::array<size_t, status::kMaxAge + 1>;

struct EvacuationResult {
  AgeTable ages{};
  size_t young_bytes = 0;  // Copied from each.
  size_t old_bytes = 0;
  size_t aged_bytes = 0;       // Of the young ones, those that were survivors.
  size_t cards = 0;            // That were scanned,
  size_t dirty_cards = 0;      // and those of them that the program had dirtied.
  size_t recurring_cards = 0;  // Of those, how many the next pause is expected to scan again.
  int64_t fixed_nanos = 0;     // The part of a pause that does not depend on eden's size: finding the roots.
  int workers = 0;
  int64_t end_of_tracing = 0;     // In a pause: the uptime at which only references and weak roots were left.
  std::vector<Extent> survivors;  // Each is filled with objects.
  std::vector<Extent> promoted;   // The same, if the order asks for them.
  std::vector<StoredRef> large;   // Those that were reached.
  std::vector<StoredRef> failed;  // They found no room, and stay where they are. Their references count as old ones.

  // Adds what one worker has done.
  void add(const EvacuationResult& part);
};

// The caller has set the zones, and afterwards empties the collected ones. Then an old card is dirty if it holds a
// reference to a young object, and seldom otherwise; and references from old objects to a group are remembered.
EvacuationResult evacuate(Reservation& memory, CopySpaces& spaces, Gang& gang, const Roots& roots,
                          ReferenceProcessor& references, const EvacuationOrder& order);

}  // namespace ijen::heap
