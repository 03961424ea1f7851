#include "service/heap_reports.h"

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "base/flags.h"
#include "library/version.h"
#include "loading/modules.h"
#include "object/shape.h"
#include "service/pools.h"
#include "thread/safepoint.h"

namespace ijen::service {
namespace {

struct HistogramRow {
  uint64_t count = 0;
  uint64_t bytes = 0;
  std::string name;
};

std::string name_with_module(const Class& klass) {
  const Module* module = klass.module;
  if (module == nullptr || !module->is_named()) return klass.java_name();
  return fmt::format("{} ({}{}{})", klass.java_name(), module->name(), module->version().empty() ? "" : "@",
                     module->version());
}

std::string describe_concurrent_heap() {
  const Usage all = heap_usage();
  if (heap::guise() == heap::Guise::Shenandoah) {
    return fmt::format("Shenandoah Heap\n {0}K max, {0}K soft max, {1}K committed, {2}K used\n {3} x {4}K regions\n",
                       all.max / KiB, all.committed / KiB, all.used / KiB, all.max / flags.G1HeapRegionSize,
                       flags.G1HeapRegionSize / KiB);
  }
  return fmt::format("{:<16} used {}M, capacity {}M, max capacity {}M\n", known::jdk_version >= 25 ? "ZHeap" : " ZHeap",
                     all.used / MiB, all.committed / MiB, all.max / MiB);
}

}  // namespace

std::string describe_heap() {
  auto generation = [](const char* name, size_t committed, size_t used) {
    return fmt::format(" {:<20} total {}K, used {}K\n", name, committed / KiB, used / KiB);
  };
  auto space = [](const char* name, const Usage& usage) {
    return fmt::format("  {} space {}K, {:3}% used\n", name, usage.committed / KiB,
                       usage.used * 100 / std::max<size_t>(usage.committed, 1));
  };
  auto metadata = [](const char* name, const Usage& usage) {
    return fmt::format(" {:<15} used {}K, committed {}K, reserved {}K\n", name, usage.used / KiB, usage.committed / KiB,
                       std::max(usage.committed, metaspace::capacity()) / KiB);
  };
  const Usage eden = usage_of(Pool::Eden), survivor = usage_of(Pool::Survivor), old = usage_of(Pool::Tenured);
  const std::string classes =
      metadata("Metaspace", usage_of(Pool::Metaspace)) + metadata(" class space", usage_of(Pool::ClassSpace));
  if (heap::algorithm() == heap::Algorithm::Concurrent) return describe_concurrent_heap() + classes;
  if (heap::uses_regions()) {
    const size_t region = flags.G1HeapRegionSize;
    auto regions = [&](size_t bytes) { return (bytes + region - 1) / region; };
    const size_t survivors = regions(survivor.used), young = regions(eden.used) + survivors;
    const Usage all = heap_usage();
    const std::string total = known::jdk_version >= 25
                                  ? fmt::format(" garbage-first heap   total reserved {}K, committed {}K, used {}K\n",
                                                all.max / KiB, all.committed / KiB, all.used / KiB)
                                  : generation("garbage-first heap", all.committed, all.used);
    return total +
           fmt::format("  region size {}K, {} young ({}K), {} survivors ({}K)\n", region / KiB, young,
                       young * region / KiB, survivors, survivors * region / KiB) +
           classes;
  }
  constexpr const char* kNames[][2] = {{"def new generation", "tenured generation"},
                                       {"PSYoungGen", "ParOldGen"},
                                       {"par new generation", "concurrent mark-sweep generation"}};
  constexpr const char* kSerialNamesOf25[] = {"DefNew", "Tenured"};
  const bool is_renamed = heap::algorithm() == heap::Algorithm::Serial && known::jdk_version >= 25;
  const auto& names = is_renamed ? kSerialNamesOf25 : kNames[static_cast<int>(heap::algorithm())];
  return generation(names[0], eden.committed + survivor.committed, eden.used + survivor.used) + space("eden", eden) +
         space("from", survivor) + space("to  ", {0, 0, survivor.committed}) +
         generation(names[1], old.committed, old.used) + space(" the", old) + classes;
}

std::string class_histogram(Thread& thread, bool collects_first) {
  if (collects_first) heap::collect(thread, CollectionCause::HeapInspection);
  std::unordered_map<const Class*, HistogramRow> by_class;
  at_safepoint(thread, "GC_HeapInspection", [&](std::span<Thread* const> threads) {
    heap::for_each_reachable(threads, [&](Ref<> object) {
      HistogramRow& row = by_class[&object->klass()];
      if (row.count++ == 0) row.name = name_with_module(object->klass());
      row.bytes += object->size();
    });
  });
  std::vector<const HistogramRow*> rows;
  rows.reserve(by_class.size());
  for (const auto& entry : by_class) rows.push_back(&entry.second);
  std::ranges::sort(rows, [](const HistogramRow* a, const HistogramRow* b) {
    return a->bytes != b->bytes ? a->bytes > b->bytes : a->name < b->name;
  });
  std::string text = " num     #instances         #bytes  class name (module)\n" + std::string(55, '-') + "\n";
  HistogramRow total;
  size_t rank = 0;
  for (const HistogramRow* row : rows) {
    text += fmt::format("{:4}: {:13}  {:13}  {}\n", ++rank, row->count, row->bytes, row->name);
    total.count += row->count;
    total.bytes += row->bytes;
  }
  return text + fmt::format("Total {:13}  {:13}\n", total.count, total.bytes);
}

}  // namespace ijen::service
