#include "jvmti/breakpoints.h"

#include <algorithm>
#include <map>
#include <set>

#include "debugging/attention.h"
#include "jvmti/call.h"
#include "jvmti/jni_watch.h"
#include "loading/class_space.h"
#include "loading/loader.h"
#include "thread/safepoint.h"

namespace ijen::jvmti {
namespace {

struct Breakpoint {
  Method* method;
  Bci bci;
  const Env* env;
  bool operator<(const Breakpoint& other) const {
    return std::tie(method, bci, env) < std::tie(other.method, other.bci, other.env);
  }
};

struct FieldWatch {
  const Field* field;
  jvmtiEvent event;
  const Env* env;
  bool operator==(const FieldWatch&) const = default;
};

struct Watchlist {
  std::set<Breakpoint> breakpoints;
  std::vector<FieldWatch> fields;
  std::set<Method*> methods;  // Those that are watched now.
  std::map<Method*, uint8_t*> stop_maps;
};

Watchlist& watchlist() {
  static auto* const list = new Watchlist;
  return *list;
}

bool has_any_breakpoint(Method& method, Bci first, Bci last) {
  const auto next = watchlist().breakpoints.lower_bound({&method, first, nullptr});
  return next != watchlist().breakpoints.end() && next->method == &method && next->bci <= last;
}

bool may_use_watched_field(const Method& method, Instruction instruction) {
  return is_field_instruction(instruction.op()) && may_be_watched_field(method.file().member(instruction.pool_index()));
}

bool needs_watching(Method& method) {
  bool is_needed = has_any_breakpoint(method, kFirstBci, Bci{INT32_MAX});
  if (is_needed || watchlist().fields.empty()) return is_needed;
  for_each_instruction(method.code(),
                       [&](Instruction instruction) { is_needed |= may_use_watched_field(method, instruction); });
  return is_needed;
}

// Frames hold its address, so it is changed in place. Those of a method that is no longer watched stop once more.
void write_stop_map(Method& method) {
  uint8_t*& map = watchlist().stop_maps[&method];
  if (map == nullptr) map = method.holder->arena->make_array<uint8_t>(method.info->code_length);
  for_each_instruction(method.code(), [&](Instruction instruction) {
    const Bci bci = instruction.bci();
    map[bci] = static_cast<uint8_t>(!method.has_mark(Method::kWatched) || is_return(instruction.op()) ||
                                    has_any_breakpoint(method, bci, bci) || may_use_watched_field(method, instruction));
  });
}

// Only a class that is linked has code that can be trusted.
void add_field_users(Class& klass, std::vector<Method*>& users) {
  if (klass.slots == nullptr || watchlist().fields.empty()) return;
  for (Method& method : klass.methods()) {
    if (!method.has_mark(Method::kWatched) && needs_watching(method)) users.push_back(&method);
  }
}

void start_watching(std::span<Thread* const> threads, std::span<Method* const> methods) {
  watchlist().methods.insert(methods.begin(), methods.end());
  debugging::watch_methods(threads, methods);
  for (Method* method : methods) write_stop_map(*method);
}

void review_watched_methods() {
  std::erase_if(watchlist().methods, [](Method* method) {
    const bool is_released = method->has_mark(Method::kSuperseded) || !needs_watching(*method);
    if (is_released) debugging::unwatch_method(*method);
    write_stop_map(*method);
    return is_released;
  });
}

Error at_a_safepoint(Call& call, FunctionRef<Error(std::span<Thread* const>)> work) {
  Error error = kOk;
  at_safepoint(call.thread, "ChangeBreakpoints", [&](std::span<Thread* const> threads) { error = work(threads); });
  return error;
}

Error check_location(const Method& method, jlocation location) {
  bool is_instruction = false;
  for_each_instruction(method.code(),
                       [&](Instruction instruction) { is_instruction |= instruction.bci() == location; });
  return is_instruction ? kOk : JVMTI_ERROR_INVALID_LOCATION;
}

Error set_breakpoint(Call& call, Method& method, jlocation location) {
  JVMTI_TRY(check_location(method, location));
  return at_a_safepoint(call, [&](std::span<Thread* const> threads) {
    if (method.has_mark(Method::kSuperseded)) return JVMTI_ERROR_INVALID_METHODID;
    if (!watchlist().breakpoints.insert({&method, static_cast<Bci>(location), &call.env}).second)
      return JVMTI_ERROR_DUPLICATE;
    method.has_mark(Method::kWatched) ? write_stop_map(method) : start_watching(threads, std::array{&method});
    return kOk;
  });
}

Error clear_breakpoint(Call& call, Method& method, jlocation location) {
  JVMTI_TRY(check_location(method, location));
  return at_a_safepoint(call, [&](std::span<Thread* const> /*threads*/) {
    if (watchlist().breakpoints.erase({&method, static_cast<Bci>(location), &call.env}) == 0)
      return JVMTI_ERROR_NOT_FOUND;
    review_watched_methods();
    return kOk;
  });
}

template <jvmtiEvent event>
Error set_field_watch(Call& call, Class& /*klass*/, Field& field) {
  return at_a_safepoint(call, [&](std::span<Thread* const> threads) {
    if (is_watched_by(call.env, field, event)) return JVMTI_ERROR_DUPLICATE;
    watchlist().fields.push_back({&field, event, &call.env});
    watch_fields_in_jni(call.thread);
    review_watched_methods();
    std::vector<Method*> users;
    for_each_enlisted_class([&](Class& klass) { add_field_users(klass, users); });
    start_watching(threads, users);
    return kOk;
  });
}

template <jvmtiEvent event>
Error clear_field_watch(Call& call, Class& /*klass*/, Field& field) {
  return at_a_safepoint(call, [&](std::span<Thread* const> /*threads*/) {
    if (std::erase(watchlist().fields, FieldWatch{&field, event, &call.env}) == 0) return JVMTI_ERROR_NOT_FOUND;
    review_watched_methods();
    return kOk;
  });
}

}  // namespace

bool has_breakpoint(const Env& env, Method& method, Bci bci) {
  const bool is_obsolete = method.has_mark(Method::kSuperseded) && method.history()->is_obsolete;
  return !is_obsolete && watchlist().breakpoints.contains({&method.current(), bci, &env});
}

const uint8_t* stop_map_of(Method& watched) { return watchlist().stop_maps.find(&watched)->second; }

bool may_be_watched_field(const MemberRef& reference) {
  return std::ranges::any_of(watchlist().fields, [&](const FieldWatch& watch) {
    return watch.field->name() == reference.name && watch.field->descriptor() == reference.descriptor;
  });
}

bool is_watched_by(const Env& env, const Field& field, jvmtiEvent event) {
  return std::ranges::count(watchlist().fields, FieldWatch{&field, event, &env}) != 0;
}

void watch_field_users_in(Thread& thread, Class& klass) {
  std::vector<Method*> users;
  add_field_users(klass, users);
  if (users.empty()) return;
  at_safepoint(thread, "ChangeBreakpoints", [&](std::span<Thread* const> threads) {
    users.clear();
    add_field_users(klass, users);
    start_watching(threads, users);
  });
}

void clear_breakpoints_and_watches(Thread& thread, const Env& env) {
  at_safepoint(thread, "ChangeBreakpoints", [&](std::span<Thread* const> /*threads*/) {
    std::erase_if(watchlist().breakpoints, [&](const Breakpoint& breakpoint) { return breakpoint.env == &env; });
    std::erase_if(watchlist().fields, [&](const FieldWatch& watch) { return watch.env == &env; });
    review_watched_methods();
  });
}

void review_redefined_classes(std::span<Thread* const> threads, std::span<Class* const> classes) {
  std::erase_if(watchlist().breakpoints,
                [](const Breakpoint& breakpoint) { return breakpoint.method->has_mark(Method::kSuperseded); });
  review_watched_methods();
  std::vector<Method*> users;
  for (Class* klass : classes) add_field_users(*klass, users);
  start_watching(threads, users);
}

void forget_breakpoints_of_dead_classes() {
  auto is_dead = [](const auto* member) { return member->holder->has(trait::kDead); };
  std::erase_if(watchlist().breakpoints, [&](const Breakpoint& breakpoint) { return is_dead(breakpoint.method); });
  std::erase_if(watchlist().fields, [&](const FieldWatch& watch) { return is_dead(watch.field); });
  std::erase_if(watchlist().methods, is_dead);
  std::erase_if(watchlist().stop_maps, [&](const auto& row) { return is_dead(row.first); });
}

void bind_breakpoints(Table& table) {
  bind<set_breakpoint, Can::BreakpointEvents>(table.SetBreakpoint);
  bind<clear_breakpoint, Can::BreakpointEvents>(table.ClearBreakpoint);
  bind<set_field_watch<JVMTI_EVENT_FIELD_ACCESS>, Can::FieldAccessEvents>(table.SetFieldAccessWatch);
  bind<clear_field_watch<JVMTI_EVENT_FIELD_ACCESS>, Can::FieldAccessEvents>(table.ClearFieldAccessWatch);
  bind<set_field_watch<JVMTI_EVENT_FIELD_MODIFICATION>, Can::FieldModificationEvents>(table.SetFieldModificationWatch);
  bind<clear_field_watch<JVMTI_EVENT_FIELD_MODIFICATION>, Can::FieldModificationEvents>(
      table.ClearFieldModificationWatch);
}

}  // namespace ijen::jvmti
