// Depth first. An object that is not marked is pushed untouched, waits in a short queue while the processor fetches it,
// and is marked as it is scanned: one atomic operation then both claims and covers it.
//
// A stack that is full spills into a bitmap, so no shape of the heap needs more memory than that.
#include "heap/trace/marker.h"

#include <cassert>

#include "base/flags.h"
#include "base/memory_budget.h"
#include "base/spare_memory.h"
#include "heap/reports/statistics.h"

namespace ijen::heap {
namespace {

// A collection comes when memory is short, so its stacks must fit in a margin. A vector takes up to three times its
// contents as it grows.
size_t most_tasks_for_each(size_t workers) {
  constexpr size_t kPartOfMargin = 4, kWhenSystemIsShort = 4 * MiB, kFewestTasks = 1024;
  const size_t bytes_for_task = 3 * sizeof(Task) * workers;
  size_t bytes = std::min<size_t>(flags.MarkStackSizeMax, UINT32_MAX) * bytes_for_task;
  if (!system_has_room_for(bytes)) bytes = kWhenSystemIsShort;
  if (has_memory_budget()) bytes = std::min(bytes, budget_margin() / kPartOfMargin);
  return std::min<size_t>(flags.MarkStackSizeMax, std::max(bytes / bytes_for_task, kFewestTasks));
}

}  // namespace

class alignas(64) Marker::Worker {
 public:
  Worker(Marker& marker, int number)
      : marker_(marker),
        marks_(marker.memory_.marks),
        limits_(marker.memory_.mark_limits.view()),
        number_(number),
        most_tasks_(marker.most_tasks_) {}

  void reach(Ref<> object) {
    if (!is_wanted(object)) return;
    if (stack.size() >= most_tasks_) [[unlikely]]
      return spill(object);
    stack.push_back(Task::single(object.get()));
  }

  void scan_referent(Ref<> reference) {
    const Ref<> referent = barrier::load_raw(referent_slot(reference));
    if (is_wanted(referent) && !marker_.references_.discover(reference, number_)) reach(referent);
  }

  // Without marking the object itself. If it is a Reference, its referent counts as any other field.
  void scan_strongly(const Object& object) {
    reach_mirror(object);
    for_each_run_and_referent(object, [this](const StoredRef* first, size_t count) { reach_all(first, count); });
  }

  void scan_card(size_t card) {
    // An object that is not marked may be only half made.
    marker_.memory_.objects.for_each_slot_in(
        card, ObjectIndex::kAllPlaces, [this](Ref<> object) { return marks_.is_marked(object); },
        [this](const StoredRef* slot) { reach(barrier::load_raw(slot)); },
        [this](Ref<> reference) { scan_referent(reference); });
  }

  // Until no worker has anything left, or `should_stop` says so.
  void work(FunctionRef<bool()> should_stop) {
    WorkPool& pool = marker_.pool_;
    do {
      while (!stack.empty() || take_spilled()) {
        if (should_stop()) return pool.leave(number_, stack);
        is_shared_ = pool.is_shared();
        work_on_batch();
        pool.share(number_, stack);
      }
    } while (pool.refill(number_, stack));
  }

  Spill spilled;
  TaskStack stack;
  size_t live_bytes = 0;
  size_t spill_count = 0;

 private:
  static constexpr size_t kRingSize = 8, kLongBatch = 4 * WorkPool::kBatch;

  // Reservation::is_unmarked, with fewer loads.
  bool is_wanted(Ref<> object) const { return object.bits() < limits_[object] && !marks_.is_marked(object); }

  void reach_mirror(const Object& object) {
    const Class* klass = &object.klass();
    if (klass == last_class_) return;  // Neighbours are often of one class.
    last_class_ = klass;
    reach(klass->mirror);
  }

  void reach_run(const StoredRef* first, size_t count) {
    if (count > kLongestSlice) [[unlikely]]
      count = push_slices(stack, first, count, false);
    reach_all(first, count);
  }

  // Backwards, so that they come off the stack in their order, which is often their order in memory.
  void reach_all(const StoredRef* first, size_t count) {
    for (size_t i = count; i > 0; --i) reach(barrier::load_raw(&first[i - 1]));
  }

  void scan(Task task) {
    if (task.is_slice()) [[unlikely]]
      return reach_run(task.address<StoredRef>(), task.count());
    const Object& object = *task.address<Object>();
    const size_t size = object.size();
    if (!marks_.cover(Ref<>(&object), size, is_shared_)) return;
    live_bytes += size;
    reach_mirror(object);
    for_each_reference_run(object, [this](const StoredRef* first, size_t count) { reach_run(first, count); });
    if (is_reference_object(object)) [[unlikely]]
      scan_referent(Ref<>(&object));
  }

  // Tasks pass through a small ring on their way from the stack, which gives the processor time to fetch each object.
  [[gnu::flatten]] void work_on_batch() {
    Task ring[kRingSize];
    size_t added = 0;
    size_t scanned = 0;
    while (true) {
      while (added - scanned < kRingSize && added < kLongBatch && !stack.empty()) {
        __builtin_prefetch(stack.back().address<Object>());
        ring[added % kRingSize] = stack.back();
        stack.pop_back();
        ++added;
      }
      if (scanned == added) return;
      scan(ring[scanned % kRingSize]);
      ++scanned;
    }
  }

  [[gnu::noinline]] void spill(Ref<> object) {
    spilled.add(marker_.memory_, object);
    ++spill_count;
  }

  // Refills half the stack from the bitmap. False if that is empty.
  bool take_spilled() {
    const MarkBitmap& overflow = marker_.memory_.overflow;
    for (; !spilled.is_empty() && stack.size() <= most_tasks_ / 2; ++spilled.first) {
      if (overflow.load(spilled.first) == 0) continue;
      const uint64_t bits = __atomic_exchange_n(&overflow[spilled.first], 0, __ATOMIC_RELAXED);
      for_each_set_bit(
          bits, [&](int bit) { stack.push_back(Task::single(MarkBitmap::object_of(spilled.first, bit).get())); });
    }
    if (spilled.is_empty()) spilled = {};
    return !stack.empty();
  }

  Marker& marker_;
  const MarkBitmap& marks_;
  const ChunkTable<uint32_t>::View limits_;
  const int number_;
  const size_t most_tasks_;
  bool is_shared_ = false;
  const Class* last_class_ = nullptr;
};

Marker::Marker(Reservation& memory, Gang& gang, int workers, int64_t soft_lifetime)
    : memory_(memory),
      gang_(gang),
      pool_(gang, workers),
      references_(gang, workers, soft_lifetime),
      most_tasks_(most_tasks_for_each(workers)),
      workers_(workers) {}

Marker::~Marker() {
  memory_.overflow.discard(memory_.range.begin, memory_.range.end);
  for (const std::unique_ptr<Worker>& each : workers_) {
    if (each != nullptr) rare_paths.spilled_objects += each->spill_count;
  }
}

Marker::Worker& Marker::worker(int number) {
  if (workers_[number] == nullptr) workers_[number] = std::make_unique<Worker>(*this, number);
  return *workers_[number];
}

void Marker::add(Ref<> object) { worker(0).reach(object); }

void Marker::add(Spill spill) { worker(0).spilled.add(spill); }

void Marker::add_roots(const Roots& roots) {
  constexpr size_t kRecentRoots = 61;
  gang_.for_each(static_cast<int>(workers_.size()), roots.part_count(), [&](size_t part, int number) {
    // An object is marked only when it is scanned, so it could be pushed once for each root. Each frame of a deep
    // recursion shows the same few, and this small cache keeps those from filling the stack.
    StoredRef recent[kRecentRoots];
    Worker& taker = worker(number);
    auto reach = [&](StoredRef& root) {
      StoredRef& cached = recent[root.bits() % kRecentRoots];
      if (cached == root) return;
      cached = root;
      taker.reach(root);
    };
    roots.visit_part(part, reach);
    if (part == 0) roots.client.visit_permanent_classes(reach);
  });
}

bool Marker::scan_survivors(int workers, FunctionRef<bool()> should_stop) {
  return gang_.use_up(workers, survivors_, should_stop, [this](Extent run, int number) {
    Worker& taker = worker(number);
    for_each_object_in(run, [&](const Object& object, size_t /*size*/) { taker.scan_strongly(object); });
  });
}

bool Marker::add_changes(const CardTable& changed, Extent range, int workers, FunctionRef<bool()> should_stop) {
  std::atomic<bool> is_stopped = false;
  gang_.for_each(workers, range.part_count(), [&](size_t part, int number) {
    if (should_stop()) is_stopped = true;
    if (is_stopped) return;
    Worker& taker = worker(number);
    changed.for_each_dirty(range.part(part), [&](size_t card) {
      changed[card] = barrier::kCleanCard;
      taker.scan_card(card);
    });
  });
  return !is_stopped;
}

// Only worker 0 is sure to take part in the next run, so all that is left must be within its reach. False if nothing
// is.
bool Marker::gather_work_for_first_worker() {
  Worker& first = worker(0);
  for (size_t number = 1; number < workers_.size(); ++number) {
    if (workers_[number] == nullptr) continue;
    pool_.hand_over(static_cast<int>(number), workers_[number]->stack);
    first.spilled.add(std::exchange(workers_[number]->spilled, {}));
  }
  return !first.stack.empty() || !first.spilled.is_empty() || !pool_.is_empty();
}

bool Marker::trace(int workers, FunctionRef<bool()> should_stop) {
  if (!scan_survivors(workers, should_stop)) return false;
  while (gather_work_for_first_worker()) {
    if (should_stop()) return false;
    pool_.run(workers, [&](int number) { worker(number).work(should_stop); });
  }
  return true;
}

void Marker::trace_from(std::span<StoredRef* const> slots) {
  for (const StoredRef* slot : slots) add(*slot);
  trace(static_cast<int>(workers_.size()), never_stop);
}

void Marker::finish(const Roots& roots) {
  trace_from({});
  assert(pool_.is_empty() && survivors_.empty());
  references_.process(*this);
  roots.client.unload_classes([this](Ref<> object) { return is_live(object); });
}

size_t Marker::live_bytes() const {
  size_t sum = 0;
  for (const std::unique_ptr<Worker>& each : workers_) {
    if (each != nullptr) sum += each->live_bytes;
  }
  return sum;
}

}  // namespace ijen::heap
