// How loading tells the journal of each class's life, and of what goes wrong in it. journal/ implements this.
//
// Unless it says otherwise, a function reaches no safepoint and leaves the pending exception as it is. The caller does
// not hold loading_mutex.
#pragma once

#include <span>
#include <string_view>

#include "base/wired.h"
#include "object/class.h"

namespace ijen {

// A class in a fault. One that is still being defined does not know its source yet.
struct Party {
  const Class* klass = nullptr;
  std::string_view source = {};
};

class LoadingJournal {
 public:
  // The stages of a class's life. `start` is the uptime_nanos() at which the work began.
  virtual void defining(std::string_view name) = 0;
  virtual void defined(Thread& thread, Class& klass, std::string_view source, int64_t start) = 0;
  virtual void linked(Thread& thread, Class& klass, int64_t start) = 0;
  virtual void initializing(Thread& thread, Class& klass) = 0;
  virtual void initialization_ended(Class& klass) = 0;
  // At the safepoint that unloads them, before any is freed.
  // Before classes are unloaded, and when they have been. The loaders' objects may be gone by then.
  virtual void will_unload(FunctionRef<bool(const Class&)> is_dead) = 0;
  virtual void unloaded(std::span<Class* const> classes, std::span<Loader* const> loaders) = 0;

  // Failures. Each comes with its exception pending, and the journal ignores one that is of another kind.
  virtual void class_is_missing(Thread& thread, Loader& asked, Name name, Party needer) = 0;
  virtual void class_is_refused(Thread& thread, Loader& loader, std::string_view name, std::string_view source) = 0;
  // `subject` is not what `needer` was compiled against. The member's name and descriptor may be empty.
  virtual void class_has_changed(Thread& thread, Party needer, Class& subject, Name member, Name descriptor) = 0;
  virtual void initializer_failed(Thread& thread, const Class& klass) = 0;
  // These two come before there is an exception.
  virtual void constraint_is_violated(Thread& thread, Party one, const Class& other) = 0;
  virtual void metaspace_is_full(Thread& thread) = 0;

  // For a thread that has waited long for another's initializer; this is a safepoint. It takes what it gave the last
  // time in this wait, or 0, by which it tells a wait that stands still.
  virtual uint64_t look_for_deadlock(Thread& thread, uint64_t last_look) = 0;

  // Where the class came from, as a URL. Empty if that is not known.
  virtual std::string_view source_of(const Class& klass) = 0;

 protected:
  ~LoadingJournal() = default;
};
inline constinit Wired<LoadingJournal> loading_journal;

}  // namespace ijen
