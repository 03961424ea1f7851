#include "heap/reports/concurrent_log.h"

#include "base/flags.h"
#include "heap/reports/gc_log.h"
#include "object/vm_events.h"

namespace ijen::heap {
namespace {

// Each is the name of the step of HotSpot's collector that comes nearest. Viewers drop a pause whose name is new.
struct StepNames {
  const char* z;
  const char* generational_z;
  const char* shenandoah;
};

StepNames names_of(Step step) {
  switch (step) {
    case Step::Flip: return {"Relocate Start", "Relocate Start", "Init Mark"};
    case Step::EndFailedEvacuation: return {"Relocate Start", "Relocate Start", "Final Update Refs"};
    case Step::EndMarking: return {"Mark End", "Mark End", "Final Mark"};
    case Step::TellAgents: return {"Relocate Start", "Relocate Start", "Final Roots"};
    case Step::Evacuate: return {"Relocate", "Relocate", "evacuation"};
    case Step::FreeOriginals: return {"Reset Relocation Set", "Reset Relocation Set", "cleanup"};
    case Step::Mark: return {"Mark", "Mark", "marking"};
    case Step::MarkAgain: return {"Mark Continue", "Mark Continue", "marking"};
    case Step::ClearReferences: return {"Process Non-Strong References", "Process Non-Strong", "weak references"};
    case Step::Sweep: return {"Select Relocation Set", "Select Relocation Set", "cleanup"};
    case Step::RebuildRememberedSets: break;
  }
  return {"Prepare Relocation Set", "Remap Roots", "update references"};
}

bool is_pause(Step step) {
  return step == Step::Flip || step == Step::EndFailedEvacuation || step == Step::EndMarking ||
         step == Step::TellAgents;
}

const char* kind_of(Step step) { return is_pause(step) ? "Pause" : "Concurrent"; }

const char* prefix_of(CollectionPart part) {
  if (guise() != Guise::GenerationalZ) return "";
  if (part == CollectionPart::Minor) return "y: ";
  return part == CollectionPart::YoungOfMajor ? "Y: " : "O: ";
}

const char* generation_of(CollectionPart part) { return part == CollectionPart::OldOfMajor ? "Old" : "Young"; }

const char* kind_of(const Collection& collection) {
  if (guise() != Guise::GenerationalZ) return "Garbage";
  return collection.collector == Collector::Young ? "Minor" : "Major";
}

// Such as "38M(59%)->16M(25%)", to which the generational form adds the time.
std::string outcome_of(const Collection& collection) {
  auto share = [](size_t used) { return fmt::format("{}M({}%)", used / MiB, used * 100 / flags.MaxHeapSize); };
  std::string text = share(collection.before.used()) + "->" + share(collection.after.used());
  if (guise() == Guise::GenerationalZ)
    text += fmt::format(" {:.3f}s", static_cast<double>(collection.end - collection.start) / 1e9);
  return text;
}

}  // namespace

const char* name_of(Step step) {
  const StepNames names = names_of(step);
  if (guise() == Guise::Shenandoah) return names.shenandoah;
  return guise() == Guise::Z ? names.z : names.generational_z;
}

const char* name_of_safepoint(Step pause, CollectionPart part) {
  if (guise() == Guise::Shenandoah) {
    if (pause == Step::Flip) return "ShenandoahInitMark";
    if (pause == Step::EndMarking) return "ShenandoahFinalMarkStartEvac";
    return pause == Step::TellAgents ? "ShenandoahFinalRoots" : "ShenandoahFinalUpdateRefs";
  }
  if (pause == Step::EndFailedEvacuation) return "ZRelocateEnd";
  if (guise() == Guise::Z) return pause == Step::EndMarking ? "ZMarkEnd" : "ZRelocateStart";
  if (pause == Step::EndMarking) return "ZMarkEndOld";
  return part == CollectionPart::OldOfMajor ? "ZRelocateStartOld" : "ZRelocateStartYoung";
}

void LoggedStep::log_start() const {
  if (guise() == Guise::Shenandoah) log(LogTag::GcStart, "GC({}) {} {}", id, kind_of(step), name_of(step));
}

void LoggedStep::log_end(int64_t end, const HeapUsage& after) const {
  if (events::is_wanted<events::CollectorWorked>()) {
    using Kind = events::CollectorWorked::Kind;
    events::report(
        events::CollectorWorked{step < Step::Evacuate ? Kind::Pause : Kind::Phase, id, name_of(step), start, end});
  }
  const bool is_shenandoah = guise() == Guise::Shenandoah;
  const LogTag tag = is_shenandoah ? LogTag::Gc : LogTag::GcPhases;
  if (!log_enabled(tag)) return;
  std::string sizes;
  if (is_shenandoah && (step == Step::FreeOriginals || step == Step::Sweep))
    sizes = fmt::format("{}M->{}M({}M) ", used_before / MiB, after.used() / MiB, after.committed() / MiB);
  log(tag, "GC({}) {}{} {} {}{}", id, prefix_of(part), kind_of(step), name_of(step), sizes,
      in_milliseconds(end - start));
}

void log_collection_start(uint64_t id, const Collection& collection) {
  if (guise() == Guise::Shenandoah) return log(LogTag::Gc, "Trigger: {}", name_of(collection.cause));
  const LogTag tag = guise() == Guise::Z ? LogTag::GcStart : LogTag::Gc;
  log(tag, "GC({}) {} Collection ({})", id, kind_of(collection), name_of(collection.cause));
}

void log_collection_end(uint64_t id, const Collection& collection) {
  if (guise() == Guise::Shenandoah || !log_enabled(LogTag::Gc)) return;
  log(LogTag::Gc, "GC({}) {} Collection ({}) {}", id, kind_of(collection), name_of(collection.cause),
      outcome_of(collection));
}

void log_collection_aborted(uint64_t id, const Collection& collection) {
  if (guise() == Guise::Shenandoah) return log(LogTag::Gc, "Cancelling GC: GC({}) is given up", id);
  log(LogTag::Gc, "GC({}) {} Collection ({}) Aborted", id, kind_of(collection), name_of(collection.cause));
}

void log_part_start(uint64_t id, CollectionPart part) {
  if (guise() == Guise::GenerationalZ)
    log(LogTag::GcPhases, "GC({}) {}{} Generation", id, prefix_of(part), generation_of(part));
}

void log_part_end(uint64_t id, CollectionPart part, const Collection& work) {
  if (guise() == Guise::GenerationalZ && log_enabled(LogTag::GcPhases))
    log(LogTag::GcPhases, "GC({}) {}{} Generation {}", id, prefix_of(part), generation_of(part), outcome_of(work));
}

}  // namespace ijen::heap
