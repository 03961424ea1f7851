#include "loading/unload.h"

#include <vector>

#include "base/log.h"
#include "classfile/parser.h"
#include "loading/constraints.h"
#include "loading/journal.h"
#include "loading/outcomes.h"
#include "loading/packages.h"
#include "object/observer.h"
#include "object/vm_events.h"
#include "verify/frame_map.h"

namespace ijen {
namespace {

void remove_dead_classes(ClassSpace& space, FunctionRef<bool(Ref<>)> is_alive, std::vector<Class*>& dead) {
  if (space.life == ClassSpace::Life::Permanent) return;
  for (Meta<Class>* link = &space.classes; *link != nullptr;) {
    Class& klass = **link;
    if (is_alive(klass.mirror)) {
      link = &klass.next;
      continue;
    }
    *link = klass.next;
    klass.traits |= trait::kDead;
    dead.push_back(&klass);
    if (klass.file == nullptr || !is_published(klass)) continue;
    ++class_counts.unloaded;
    if (log_enabled(LogTag::ClassUnload)) {
      log(LogTag::ClassUnload, "unloading class {} 0x{:016x}", klass.java_name(), Meta(&klass).bits());
    }
  }
}

// All that the class has outside its arena.
void free_parts(Class& klass) {
  klass.serial = 0;
  if (klass.file == nullptr) return;
  for (const Method& method : klass.methods()) {
    if (const MethodExtras* extras = method.extras_if_any) delete extras->frame_map.load();
  }
  free_outcomes(klass);
  count_unloaded_file(*klass.file);
  FreeClassFile()(klass.file);
}

}  // namespace

void visit_permanent_classes(RefVisitor mark) {
  const Locked locked(loading_mutex);
  Loader::for_each([&](Loader& loader) {
    if (!loader.is_built_in()) return;
    for (const Class* klass = loader.space().classes; klass != nullptr; klass = klass->next) {
      StoredRef mirror = klass->mirror;
      mark(mirror);
    }
  });
}

void visit_class_references(RefVisitor update) {
  for_each_space([&](ClassSpace& space) {
    for (Class* klass = space.classes; klass != nullptr; klass = klass->next) {
      for (Class* version = klass; version != nullptr; version = version->previous_version) {
        update(version->mirror);
        if (version->constants) update(version->constants);
      }
    }
  });
}

bool has_dead_classes(FunctionRef<bool(Ref<>)> is_alive) {
  const Locked locked(loading_mutex);
  bool has_any = false;
  Loader::for_each([&](const Loader& loader) { has_any |= !loader.is_kept_by(is_alive); });
  for_each_space([&](ClassSpace& space) {
    if (space.life == ClassSpace::Life::Permanent) return;
    for (const Class* klass = space.classes; klass != nullptr && !has_any; klass = klass->next)
      has_any = !is_alive(klass->mirror);
  });
  return has_any;
}

void unload_classes(FunctionRef<bool(Ref<>)> is_alive, FunctionRef<void()> forget) {
  std::vector<Class*> dead;
  for_each_space([&](ClassSpace& space) { remove_dead_classes(space, is_alive, dead); });
  if (Loader::mark_dead(is_alive)) {
    forget_dead_constraints();
    Loader::for_each([](Loader& loader) {
      if (!loader.is_dead()) loader.modules().forget_dead_modules();
    });
  }
  if (!dead.empty()) {
    loading_journal->unloading(dead);
    if (events::is_wanted<events::ClassesUnloading>()) events::report(events::ClassesUnloading{dead});
    forget();
    if (observer != nullptr) observer->forget_dead_classes();
  }
  for (Class* klass : dead) {
    for (Class* version = klass; version != nullptr; version = version->previous_version) free_parts(*version);
  }
  free_empty_spaces();
  Loader::free_dead();
  note_unloading();
}

}  // namespace ijen
