#include "loading/outcomes.h"

#include "loading/loader.h"
#include "runtime/exceptions.h"
#include "runtime/strings.h"
#include "thread/root_table.h"

namespace ijen {
namespace {

bool can_be_remade(const Class& type) {
  return is_permanent(type) && type.loader->is_boot() && !type.is(acc::kAbstract) &&
         declared_like(type, KnownMethod::Throwable_new_message) != nullptr &&
         declared_like(type, KnownMethod::Throwable_new) != nullptr;
}

SavedThrowable save(Ref<> throwable) {
  SavedThrowable saved{&throwable->klass(), std::nullopt};
  while (!can_be_remade(*saved.type)) saved.type = saved.type->super;
  if (const Ref<> message = known::Throwable_detailMessage.get(throwable)) saved.message = to_utf8(message);
  return saved;
}

SavedError save_with_cause(Ref<> throwable) {
  const Ref<> cause = known::Throwable_cause.get(throwable);
  return {save(throwable), cause && cause != throwable ? save(cause) : SavedThrowable()};
}

Throws<Ref<>> remake(Thread& thread, const SavedThrowable& saved) {
  HandleScope scope(thread);
  Handle<> message;
  if (saved.message) message = scope.root(TRY(new_string(thread, *saved.message)));
  static_cast<void>(raise_instance(thread, *saved.type, message));
  if (&thread.exception->klass() != saved.type) return Thrown{};
  return thread.take_exception();
}

// An entry never changes or moves, so it is read without the lock.
Thrown raise_saved(Thread& thread, const SavedError& saved) {
  thread.exception = nullptr;
  HandleScope scope(thread);
  Handle<> cause;
  if (saved.cause.type != nullptr) cause = scope.root(TRY(remake(thread, saved.cause)));
  const Ref<> error = TRY(remake(thread, saved.error));
  if (cause) known::Throwable_cause.set(error, cause);
  return thread.rethrow(error);
}

const SavedError* find_error(const Class& klass, Attempt attempt) {
  const RareOutcomes* rare = find_rare_outcomes(klass);
  if (rare == nullptr) return nullptr;
  const auto found = rare->errors.find(attempt);
  return found != rare->errors.end() ? &found->second : nullptr;
}

}  // namespace

ClassExtras& extras_of(Class& klass) {
  if (ClassExtras* existing = klass.extras.acquire()) return *existing;
  return *klass.extras.publish(klass.arena->make<ClassExtras>());
}

RareOutcomes& rare_outcomes_of(Class& klass) {
  ClassExtras& extras = extras_of(klass);
  if (extras.rare == nullptr) extras.rare = new RareOutcomes;
  return *extras.rare;
}

void free_outcomes(Class& klass) {
  RareOutcomes* rare = find_rare_outcomes(klass);
  if (rare != nullptr && rare->initialization_error != nullptr) weak_roots().remove(rare->initialization_error);
  delete rare;
}

Throws<> repeat_failure(Thread& thread, Class& klass, Attempt attempt) {
  if (find_rare_outcomes(klass) == nullptr) return {};
  return settle_success(thread, klass, attempt, [] {});
}

Throws<> settle_success(Thread& thread, Class& klass, Attempt attempt, FunctionRef<void()> publish) {
  const SavedError* earlier = nullptr;
  {
    const Locked locked(klass.loader->mutex());
    earlier = find_error(klass, attempt);
    if (earlier == nullptr) publish();
  }
  if (earlier != nullptr) return raise_saved(thread, *earlier);
  return {};
}

Throws<> settle_failure(Thread& thread, Class& klass, Attempt attempt, FunctionRef<bool()> has_succeeded) {
  if (!pending_is(thread, JavaError::Linkage)) return Thrown{};
  const SavedError* earlier = nullptr;
  {
    const Locked locked(klass.loader->mutex());
    if (has_succeeded()) {
      thread.exception = nullptr;
      return {};
    }
    earlier = find_error(klass, attempt);
    if (earlier == nullptr) rare_outcomes_of(klass).errors.emplace(attempt, save_with_cause(thread.exception));
  }
  return earlier != nullptr ? raise_saved(thread, *earlier) : Thrown{};
}

std::string describe_throwable(Ref<> throwable) {
  const Ref<> message = known::Throwable_detailMessage.get(throwable);
  return throwable->klass().java_name() + (message ? ": " + to_utf8(message) : "");
}

}  // namespace ijen
