#include "tiering/installed/optimized_code.h"

#include <algorithm>

#include "base/mutex.h"
#include "baseline/fallback.h"
#include "code/compile_log.h"
#include "intrinsics/intrinsics.h"
#include "loading/unload.h"
#include "machine/stubs.h"
#include "thread/safepoint.h"
#include "thread/stack_walk.h"

namespace ijen {
namespace {

using State = OptimizedInfo::State;

// Only running threads take it, so at a safepoint it is free.
Mutex<LockRank::OptimizedCode> mutex;
constinit std::atomic<uint64_t> published_count = 0;
// Spares most initializers the mutex. It is set before publish() looks at the states of classes.
constinit std::atomic<bool> may_have_code_for_initializers = false;
std::atomic<size_t> retired_size = 0;

std::vector<Code*>& all_code() {
  static auto* const code = new std::vector<Code*>;
  return *code;
}

// The part of it that may have objects which are to move soon: young ones, and old ones of a concurrent evacuation.
std::vector<Code*>& recent_code() {
  static auto* const code = new std::vector<Code*>;
  return *code;
}

// The valid part of it that relies on call sites.
std::vector<const Code*>& code_with_call_sites() {
  static auto* const code = new std::vector<const Code*>;
  return *code;
}

// The part of it that was compiled for a class whose initializer is still running.
std::vector<const Code*>& code_for_initializers() {
  static auto* const code = new std::vector<const Code*>;
  return *code;
}

// With the mutex.
const Code* code_in_use(Method& method, Bci osr_bci) {
  if (osr_bci == OptimizedInfo::kWholeMethod) return method.extras().optimized;
  const Code* code = method.extras().first_osr;
  while (code != nullptr && code->optimized_info()->osr_bci != osr_bci) code = code->optimized_info()->next_osr;
  return code;
}

// With the mutex.
void take_out_of_use(const Code& code) {
  OptimizedInfo& info = *code.optimized_info();
  info.state = State::Retired;
  retired_size += code.total_size();
  MethodExtras& extras = code.method()->extras();
  if (info.osr_bci == OptimizedInfo::kWholeMethod) {
    extras.optimized = nullptr;
    withdraw_entry(*code.method(), code.entry());
  } else if (extras.first_osr == &code) {
    extras.first_osr = info.next_osr;
  } else {
    const Code* before = extras.first_osr;
    while (before->optimized_info()->next_osr != &code) before = before->optimized_info()->next_osr;
    before->optimized_info()->next_osr = info.next_osr;
  }
}

// With the mutex.
bool retire_if_in_use(const Code& code) {
  const OptimizedInfo& info = *code.optimized_info();
  if (info.state != State::InUse) return false;
  take_out_of_use(code);
  MethodExtras& extras = code.method()->extras();
  extras.heat = 0;
  // Cached code was made for another run, and each version is tried only once.
  if (extras.discards != UINT8_MAX && !info.is_from_cache) ++extras.discards;
  return true;
}

std::vector<Code*> unlist_code_if(FunctionRef<bool(Code&)> goes) {
  const Locked locked(mutex);
  std::vector<Code*> gone;
  std::erase_if(all_code(), [&](Code* code) {
    if (!goes(*code)) return false;
    retire_if_in_use(*code);
    retired_size -= code->total_size();
    gone.push_back(code);
    return true;
  });
  if (gone.empty()) return gone;
  std::ranges::sort(gone);
  auto is_gone = [&](const Code* code) { return std::binary_search(gone.begin(), gone.end(), code); };
  std::erase_if(code_with_call_sites(), is_gone);
  std::erase_if(code_for_initializers(), is_gone);
  std::erase_if(recent_code(), is_gone);
  return gone;
}

void free_code_if(FunctionRef<bool(Code&)> goes) {
  for (Code* code : unlist_code_if(goes)) code->free();
}

bool names_the_dead(const Code& code, FunctionRef<bool(Ref<>)> is_alive) {
  return is_dead(*code.method()->holder, is_alive) || !std::ranges::all_of(code.optimized_info()->objects, is_alive);
}

// Updates the table of objects after a collection. False if one has died. A frame would have kept them all alive, so
// such code has no frame.
bool update_objects(const Code& code, RefVisitor update) {
  bool has_all = true;
  for (StoredRef& object : code.optimized_info()->objects) {
    // A write near instructions is costly, and most objects stay where they are.
    StoredRef moved = object;
    update(moved);
    if (moved != object) object = moved;
    has_all &= static_cast<bool>(moved);
  }
  return has_all;
}

bool has_object(const Code& code, FunctionRef<bool(Ref<>)> is_wanted) {
  const OptimizedInfo& info = *code.optimized_info();
  return is_wanted(barrier::load_raw(&info.keeper)) || std::ranges::any_of(info.objects, is_wanted);
}

// False if one of them has been overridden. Linking sets kOverridden and then looks for kAssumedFinal, and this does
// the reverse, so one of the two sees the other. Linking's handshake then waits until the code is listed.
bool mark_assumed_final(std::span<const Meta<Method>> methods) {
  for (Method* method : methods) {
    const uint8_t marks_before = method->marks.fetch_or(Method::kAssumedFinal);
    if ((marks_before & Method::kOverridden) != 0) return false;
  }
  return true;
}

// At a safepoint, so each of its frames stands at a site. One at a call meets a patch when that returns, and any other
// is in serve_site(), which looks at the state.
void invalidate(const Code& code, const char* remark) {
  OptimizedInfo& info = *code.optimized_info();
  if (retire(code)) print_retirement(code, remark);
  std::erase(code_with_call_sites(), &code);
  info.state = State::Invalid;
  for (const OptimizedSite& site : info.sites) {
    if (site.action == SiteAction::Call) patch_return(const_cast<uint8_t*>(code.start()) + site.pc_offset);
  }
}

using CodeTest = FunctionRef<bool(const Code&)>;

std::vector<const Code*> listed_code_that(CodeTest is_wanted) {
  std::vector<const Code*> found;
  const Locked locked(mutex);
  for (const Code* code : all_code()) {
    if (is_wanted(*code)) found.push_back(code);
  }
  return found;
}

// Takes code out of use without stopping the world. False if some of it may still have a frame, and so needs
// invalidate(). A thread that has picked an entry has either left that code or has a frame of it by its handshake.
bool retire_unless_running(Thread& thread, CodeTest is_wrong, const char* remark) {
  const ThreadList list(&thread);
  const uint64_t published_before = published_count;
  for (const Code* code : listed_code_that(is_wrong)) {
    if (retire(*code)) print_retirement(*code, remark);
  }
  std::atomic<bool> is_running = false;
  list.handshake(list.threads(), [&](Thread& other) {
    if (is_running) return;
    for_each_frame_on_stack(other, [&](const JavaFrame& frame) {
      if (is_wrong(frame.code())) is_running = true;
    });
  });
  // Code with a keeper has frames in the heap, or has had.
  auto may_be_frozen = [&](const Code& code) { return is_wrong(code) && code.optimized_info()->keeper; };
  return !is_running && listed_code_that(may_be_frozen).empty() && published_count == published_before;
}

// Discards code that has made no wrong speculation, so that this is not held against its method.
void without_blame(const Code& code, FunctionRef<void()> discard) {
  const uint8_t discards = code.method()->extras().discards;
  discard();
  code.method()->extras().discards = discards;
}

}  // namespace

void fill_object_table(Code& code, std::span<const int> table, const Inquiry& inquiry) {
  const std::span objects(reinterpret_cast<StoredRef*>(const_cast<uint8_t*>(code.start())), table.size());
  for (size_t i = 0; i < table.size(); ++i) objects[i] = inquiry.object_at(table[i]);
  code.optimized_info()->objects = objects;
}

bool publish(Code& code, FunctionRef<bool()> call_sites_are_unchanged) {
  OptimizedInfo& info = *code.optimized_info();
  if (!mark_assumed_final(info.assumed_final)) {
    code.free();
    return false;
  }
  const Locked locked(mutex);
  // Whoever changes a call site's target takes the lock afterwards, and so finds this code if it is listed.
  const bool is_watched =
      std::ranges::any_of(info.parsed, [](const Method* method) { return method->has_mark(Method::kWatched); });
  // So does a thread that has ended an initializer.
  if (!info.assumed_initializing.empty()) may_have_code_for_initializers = true;
  const bool is_late = std::ranges::any_of(info.assumed_initializing,
                                           [](const Class* klass) { return klass->state != ClassState::Initializing; });
  const Code* earlier = code_in_use(*code.method(), info.osr_bci);
  const bool is_needless =
      earlier != nullptr && (info.stage == CodeStage::Quick || earlier->optimized_info()->stage == CodeStage::Thorough);
  if (is_watched || is_late || is_needless || !call_sites_are_unchanged()) {
    code.free();
    return false;
  }
  if (earlier != nullptr) {
    take_out_of_use(*earlier);
    earlier->optimized_info()->is_replaced = true;
  }
  // The compiler may have had them from a profile, where a marking does not look.
  barrier::take_hold(code.method()->holder->mirror);
  for (const Ref<> object : info.objects) barrier::take_hold(object);
  all_code().push_back(&code);
  ++published_count;
  recent_code().push_back(&code);
  if (!info.call_sites.empty()) code_with_call_sites().push_back(&code);
  if (!info.assumed_initializing.empty()) code_for_initializers().push_back(&code);
  MethodExtras& extras = code.method()->extras();
  if (info.osr_bci != OptimizedInfo::kWholeMethod) {
    info.next_osr = extras.first_osr.exchange(&code);
  } else {
    extras.optimized = &code;
    // An intrinsic stays the entry, and finds this code for what it declines.
    if (!has_intrinsic(*code.method())) code.method()->entry = code.entry();
  }
  return true;
}

const Code* optimized_code_in_use(Method& method, Bci osr_bci) {
  const Locked locked(mutex);
  return code_in_use(method, osr_bci);
}

const void* osr_entry_of(Method& method, Bci bci) {
  if (method.extras().first_osr == nullptr) return nullptr;
  const Code* code = optimized_code_in_use(method, bci);
  return code != nullptr ? code->entry() : nullptr;
}

bool retire(const Code& code) {
  const Locked locked(mutex);
  return retire_if_in_use(code);
}

void retire_code_that_assumed_initializing(Class& klass) {
  if (!may_have_code_for_initializers) return;
  std::vector<const Code*> outdated;
  {
    const Locked locked(mutex);
    std::erase_if(code_for_initializers(), [&](const Code* code) {
      if (std::ranges::count(code->optimized_info()->assumed_initializing, Meta(&klass)) == 0) return false;
      outdated.push_back(code);
      return true;
    });
    may_have_code_for_initializers = !code_for_initializers().empty();
  }
  for (const Code* code : outdated) {
    without_blame(*code, [&] {
      if (retire(*code)) print_retirement(*code, "made not entrant: initialized");
    });
  }
}

void invalidate_code_that_assumed_final(Thread& thread, Method& method) {
  constexpr const char* kRemark = "made not entrant: overridden";
  auto is_wrong = [&](const Code& code) {
    const OptimizedInfo* info = code.optimized_info();
    return info != nullptr && std::ranges::count(info->assumed_final, Meta(&method)) != 0;
  };
  if (!retire_unless_running(thread, is_wrong, kRemark)) {
    at_safepoint(thread, "Deoptimize", [&](std::span<Thread* const> /*threads*/) {
      for (const Code* code : all_code()) {
        if (is_wrong(*code)) invalidate(*code, kRemark);
      }
    });
  }
  method.marks.fetch_and(~Method::kAssumedFinal);
}

void invalidate_code_that_folded(Thread& thread, Handle<> call_site) {
  auto find_dependent = [&]() -> const Code* {
    for (const Code* code : code_with_call_sites()) {
      const OptimizedInfo& info = *code->optimized_info();
      if (std::any_of(info.call_sites.begin(), info.call_sites.end(),
                      [&](uint32_t number) { return info.objects[number] == call_site.get(); }))
        return code;
    }
    return nullptr;
  };
  if (const Locked locked(mutex); find_dependent() == nullptr) return;
  at_safepoint(thread, "Deoptimize", [&](std::span<Thread* const> /*threads*/) {
    while (const Code* code = find_dependent()) invalidate(*code, "made not entrant: call site");
  });
}

bool is_worth_leaving(const OptimizedInfo& info) {
  return info.state == State::Retired && (info.is_replaced || info.stage == CodeStage::Profiling);
}

void invalidate_lingering_code(Thread& thread, std::span<const Code* const> lingering) {
  at_safepoint(thread, "Deoptimize", [&](std::span<Thread* const> /*threads*/) {
    for (const Code* code : all_code()) {
      if (is_worth_leaving(*code->optimized_info()) && std::ranges::count(lingering, code) != 0) invalidate(*code, "");
    }
  });
}

void invalidate_code_for_agent(FunctionRef<bool(const Code&)> is_affected) {
  for (const Code* code : all_code()) {
    if (code->optimized_info()->state == State::Invalid || !is_affected(*code)) continue;
    without_blame(*code, [&] { invalidate(*code, "made not entrant: agent"); });
  }
}

size_t retired_code_size() { return retired_size; }

void visit_objects_in_code(RefVisitor update) {
  free_code_if([&](const Code& code) { return !update_objects(code, update); });
}

void visit_objects_in_recent_code(RefVisitor update, FunctionRef<bool(Ref<>)> may_move) {
  std::vector<const Code*> dead;
  std::erase_if(recent_code(), [&](const Code* code) {
    if (StoredRef& keeper = code->optimized_info()->keeper; may_move(keeper)) update(keeper);
    if (!update_objects(*code, update)) dead.push_back(code);
    return !has_object(*code, may_move);
  });
  if (!dead.empty())
    free_code_if([&](const Code& code) { return std::find(dead.begin(), dead.end(), &code) != dead.end(); });
}

void visit_keepers_of_code(RefVisitor update) {
  const Locked locked(mutex);
  for (const Code* code : all_code()) {
    if (StoredRef& keeper = code->optimized_info()->keeper; barrier::load_raw(&keeper)) update(keeper);
  }
}

void make_code_recent_if(FunctionRef<bool(Ref<>)> may_move) {
  const Locked locked(mutex);
  recent_code().clear();
  std::ranges::copy_if(all_code(), std::back_inserter(recent_code()),
                       [&](const Code* code) { return has_object(*code, may_move); });
}

// Code that names a dead class cannot have got to the parts that use that class's constants.
void visit_constants_of_live_code(FunctionRef<bool(Ref<>)> is_alive, RefVisitor mark) {
  const Locked locked(mutex);
  for (const Code* code : all_code()) {
    const std::span<StoredRef> objects = code->optimized_info()->objects;
    auto is_dead_class = [&](Ref<> object) { return object->klass().kind == ClassKind::Mirror && !is_alive(object); };
    if (std::none_of(objects.begin(), objects.end(), is_dead_class))
      std::for_each(objects.begin(), objects.end(), mark);
  }
}

void retire_code_that_names_the_dead(FunctionRef<bool(Ref<>)> is_alive) {
  const Locked locked(mutex);
  for (const Code* code : all_code()) {
    if (names_the_dead(*code, is_alive)) retire_if_in_use(*code);
  }
}

std::vector<Code*> unlist_code_that_names_the_dead(FunctionRef<bool(Ref<>)> is_alive) {
  return unlist_code_if([&](const Code& code) { return names_the_dead(code, is_alive); });
}

void free_optimized_code(FunctionRef<bool(const Code*)> has_frames, bool even_if_in_use) {
  free_code_if([&](Code& code) {
    return (even_if_in_use || code.optimized_info()->state != State::InUse) && !has_frames(&code);
  });
}

}  // namespace ijen
