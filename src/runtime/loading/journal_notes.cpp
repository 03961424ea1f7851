// The VM's journal, and how its entries learn who asked.
#include "object/known.h"
#include "runtime/loading/journal.h"
#include "runtime/loading/loader.h"
#include "thread/stack_walk.h"

namespace ijen {
namespace {

constinit Journal the_journal;

void add_with_requester(Thread& thread, JournalEntry entry) {
  for (const JavaFrame& frame : JavaStack(thread)) {
    const Method& method = frame.method();
    // Class.forName and ClassLoader.defineClass only pass a request on.
    if (method.holder == loaded_class(KnownClass::Class) || method.holder == loaded_class(KnownClass::ClassLoader)) {
      continue;
    }
    entry.requesting_class = method.holder->name.text();
    entry.requesting_method = method.name().text();
    entry.requesting_bci = static_cast<uint16_t>(frame.bci());
    break;
  }
  the_journal.add(entry);
}

}  // namespace

Journal& journal() { return the_journal; }

void note_event(Thread& thread, JournalEvent event, std::string_view class_name, const Loader& asked,
                const Loader& defining, std::string_view source) {
  add_with_requester(thread, {event, asked.serial(), defining.serial(), class_name, source, {}, {}, 0});
}

void note_failure(Thread& thread, JournalEvent event, std::string_view class_name, const Loader& asked) {
  const std::string_view exception = thread.exception->klass().name.text();
  add_with_requester(thread, {event, asked.serial(), JournalEntry::kNoLoader, class_name, exception, {}, {}, 0});
}

}  // namespace ijen
