#include "loading/versions.h"

#include <cstring>

#include "base/flags.h"
#include "classfile/equivalence.h"
#include "loading/build.h"
#include "loading/class_space.h"
#include "loading/event_classes.h"
#include "loading/keep.h"
#include "loading/link.h"
#include "loading/loader.h"
#include "loading/outcomes.h"
#include "loading/replaced_methods.h"
#include "loading/resolve.h"
#include "object/dispatch.h"
#include "object/known.h"
#include "runtime/allocation.h"
#include "runtime/exceptions.h"

namespace ijen {
namespace {

VersionFault fault_of_exception(Thread& thread, NextVersion& next) {
  const bool lacks_memory = pending_is(thread, JavaError::OutOfMemory);
  next.complaint = describe_throwable(thread.take_exception());
  return lacks_memory ? VersionFault::Memory : VersionFault::Verification;
}

Throws<> verify_and_make_room(Thread& thread, NextVersion& next) {
  Class& klass = *next.klass;
  TRY(link_class(thread, klass));
  if (!klass.has(trait::kMagicAccessor) && !next.is_trusted) TRY(verify_next_version(thread, klass, *next.file));
  TRY(make_room_for(thread, *next.file, false));
  const auto count = static_cast<int32_t>(next.file->constant_count());
  if (count == 0) return {};
  Class& object_array = *loaded_class(KnownClass::Object)->array_class;
  next.constants =
      make_handle(thread, TRY(new_array(thread, object_array, count, Placement::Tenured)).as<ObjectArray>());
  // The mirror's own field goes on keeping those of the first version.
  return keep_with_class(thread, klass, next.constants);
}

MethodHistory& history_of(Method& method) {
  Meta<MethodHistory>& history = method.extras().history;
  // A profiler's signal handler may read it at any time.
  if (history == nullptr)
    history.release(method.holder->arena->make<MethodHistory>(MethodHistory{&method, nullptr, nullptr, false}));
  return *history;
}

Method* same_kind(Method* found, const Method& method) {
  return found != nullptr && found->is_static() == method.is_static() ? found : nullptr;
}

// What resolving a reference to it would find now.
Method* successor_of(const Method& method) {
  Class& klass = *method.holder;
  if (Method* own = klass.declared_method(method.name(), method.descriptor())) return same_kind(own, method);
  if (method.is(acc::kPrivate) || method.name().text().starts_with('<')) return nullptr;
  Method* inherited = same_kind(lookup_method(klass, method.name(), method.descriptor()), method);
  return inherited != nullptr && !inherited->is(acc::kPrivate | acc::kAbstract) ? inherited : nullptr;
}

void continue_method(Method& method, Method& before) {
  method.dispatch_index = before.dispatch_index;
  method.marks = before.marks & (Method::kOverridden | Method::kAdded);
  history_of(method).first = &before.first_version();
  method.extras().jni_function = before.extras().jni_function.load();
}

void add_method(Method& method) {
  const bool dispatches = is_dispatched(method.file(), *method.info);
  method.dispatch_index = dispatches ? kAddedMethodsIndex : Method::kNotDispatched;
  // A subclass that is linked already may have a namesake.
  method.marks = Method::kAdded | Method::kOverridden;
  for (const Class* ancestor = method.holder->super; ancestor != nullptr; ancestor = ancestor->super) {
    if (Method* namesake = ancestor->declared_method(method.name(), method.descriptor()))
      namesake->marks |= Method::kOverridden;
  }
}

void make_next_methods(Class& klass) {
  klass.method_list = klass.arena->make_array<Method>(klass.file->methods().size());
  const MethodInfo* info = klass.file->methods().data();
  for (Method& method : klass.methods()) {
    method.entry = Method::first_call_entry;
    method.info = info++;
    method.holder = &klass;
    Method* before = same_kind(klass.previous_version->declared_method(method.name(), method.descriptor()), method);
    if (before != nullptr) {
      continue_method(method, *before);
    } else {
      add_method(method);
    }
  }
}

// Each goes straight to the newest, so a call is passed on only once.
void name_successors(Class& klass) {
  for (Class* version = klass.previous_version; version != nullptr; version = version->previous_version) {
    for (Method& method : version->methods()) {
      MethodHistory& history = *method.history();
      const Method* last = version == klass.previous_version ? nullptr : history.successor.get();
      if (last != nullptr && last->holder == &klass) {
        history.successor = last->history()->successor;
        history.is_obsolete |= last->history()->is_obsolete;
        continue;
      }
      const Method* next = history.successor = successor_of(method);
      history.is_obsolete |= next == nullptr || next->holder != &klass || next->flags() != method.flags() ||
                             !have_same_code(method.file(), *method.info, *klass.file, *next->info);
    }
  }
}

// Failures of resolution belong to the old pool. The rest stays with the class.
void carry_over_extras(Class& klass) {
  const ClassExtras* before = std::exchange(klass.extras, nullptr);
  if (before == nullptr) return;
  extras_of(klass).nest_host = before->nest_host;
  extras_of(klass).origin = before->origin;
  if (RareOutcomes* rare = before->rare) {
    rare_outcomes_of(klass).nest_error = rare->nest_error;
    std::swap(rare_outcomes_of(klass).initialization_error, rare->initialization_error);
  }
}

}  // namespace

VersionFault prepare_version(Thread& thread, NextVersion& next, Bytes bytes) {
  const Class& klass = *next.klass;
  const std::optional<std::vector<uint8_t>> shaped = shape_next_version(klass, bytes);
  auto parsed = parse_class_file(shaped ? *shaped : bytes,
                                 {.expected_name = klass.name.text(), .preview_enabled = flags.EnablePreview});
  if (const auto* error = std::get_if<ParseError>(&parsed)) {
    next.complaint = error->message;
    return error->kind == ParseError::Kind::UnsupportedClassVersion ? VersionFault::ClassFileVersion
                                                                    : VersionFault::Format;
  }
  next.file = std::move(*std::get_if<OwnedClassFile>(&parsed));
  if (const VersionFault fault = compare_versions(*klass.file, *next.file); fault != VersionFault::None) return fault;
  return verify_and_make_room(thread, next).ok() ? VersionFault::None : fault_of_exception(thread, next);
}

void install_version(NextVersion& next) {
  Class& klass = *next.klass;
  auto* before =
      static_cast<Class*>(std::memcpy(klass.arena->allocate(sizeof(Class)), static_cast<void*>(&klass), sizeof(Class)));
  for (Method& method : before->methods()) {
    history_of(method).version = before;
    method.marks |= Method::kSuperseded;
  }
  klass.previous_version = before;
  klass.file = next.file.release();
  klass.slots = klass.arena->make_array<Slot>(klass.file->slot_count());
  klass.constants = next.constants;
  klass.traits |= trait::kTransformed;
  // The layout and the dispatch indexes are still those of the first version, so the run cache must know that too.
  klass.shape = klass.file->digest().with(klass.shape);
  count_file(*klass.file);
  for (Field& field : klass.fields()) field.info = &klass.file->fields()[field.index()];
  carry_over_extras(klass);
  make_next_methods(klass);
  name_successors(klass);
  if (!klass.loader->is_boot()) return;
  judge_changed_class(klass);
  for (Method& method : klass.methods()) {
    const Method& first = method.first_version();
    if (first.has_mark(Method::kRewritten) || !have_same_code(first.file(), *first.info, *klass.file, *method.info))
      method.marks |= Method::kRewritten;
  }
}

void mark_rewritten_methods(Class& klass, const ClassFile& original) {
  for (Method& method : klass.methods()) {
    const int index = original.find_method(method.name(), method.descriptor());
    if (index < 0 || !have_same_code(original, original.methods()[index], *klass.file, *method.info))
      method.marks |= Method::kRewritten;
  }
}

}  // namespace ijen
