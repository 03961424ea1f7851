// Why a collection runs, and what follows from that.
#pragma once

#include <cstdint>

namespace ijen {

enum class CollectionCause : uint8_t {
  AllocationFailure,
  SystemGc,
  Metaspace,
  MetaspaceFull,
  CodeCache,
  DiagnosticCommand,
  HeapInspection,
  HeapDump,
  MemoryBudget,
  Idle,
  G1Evacuation,
  G1LargeAllocation,
  G1Compaction,
  CmsInitialMark,
  CmsRemark,
  AllocationRate,
  AllocationStall,
  Stress
};

namespace heap {

// By the program or by a tool.
constexpr bool is_explicit(CollectionCause cause) {
  return cause == CollectionCause::SystemGc || cause == CollectionCause::DiagnosticCommand;
}

constexpr bool is_asked_for(CollectionCause cause) { return is_explicit(cause) || cause == CollectionCause::Idle; }

// Any other young collection found eden partly empty, and says little about what size it should have.
constexpr bool finds_eden_full(CollectionCause cause) {
  return cause == CollectionCause::AllocationFailure || cause == CollectionCause::G1Evacuation ||
         cause == CollectionCause::G1LargeAllocation;
}

// Survivors count as alive in a marking, and so do their classes and their referents.
constexpr bool leaves_no_survivors(CollectionCause cause) {
  return is_asked_for(cause) || cause == CollectionCause::Metaspace;
}

constexpr bool clears_soft_references(CollectionCause cause) {
  return cause == CollectionCause::MetaspaceFull || cause == CollectionCause::MemoryBudget;
}

constexpr bool gives_back_all_pages(CollectionCause cause) {
  return cause == CollectionCause::MemoryBudget || cause == CollectionCause::Idle;
}

}  // namespace heap
}  // namespace ijen
