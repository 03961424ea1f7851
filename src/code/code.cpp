#include "code/code.h"

#include <algorithm>
#include <cassert>
#include <new>

#include "code/code_cache.h"
#include "code/optimized_info.h"
#include "code/perf_map.h"
#include "object/observer.h"

namespace ijen {

Code::Code(const CodeParts& parts)
    : optimized_info_(parts.optimized_info),
      method_(parts.method),
      instruction_size_(parts.instructions.size()),
      site_count_(parts.sites.size()),
      profile_cell_count_(parts.profile_cells.size()),
      entry_count_(parts.entries.size()),
      inline_cache_count_(parts.inline_cache_count),
      kind_(parts.kind),
      name_size_(parts.method == nullptr ? std::min<size_t>(parts.name.size(), UINT8_MAX) : 0) {}

Code* Code::install(const CodeParts& parts) {
  const Code header(parts);
  // Methods can be interpreted, but stubs have no other way to run.
  constexpr size_t kKeptForStubs = 256 * KiB;
  if (parts.method != nullptr && code_cache::used() + header.total_size() + kKeptForStubs > code_cache::capacity())
    return nullptr;
  const bool is_hot = parts.optimized_info != nullptr && parts.optimized_info->stage == CodeStage::Thorough;
  void* memory = code_cache::allocate(header.total_size(), is_hot);
  if (memory == nullptr) return nullptr;
  Code* code = new (memory) Code(header);
  std::copy(parts.instructions.begin(), parts.instructions.end(), const_cast<uint8_t*>(code->start()));
  std::copy(parts.sites.begin(), parts.sites.end(), const_cast<Site*>(code->sites().data()));
  std::copy(parts.entries.begin(), parts.entries.end(), const_cast<EntryPoint*>(code->entries()));
  std::copy(parts.profile_cells.begin(), parts.profile_cells.end(),
            const_cast<ProfileCell*>(code->profile_cells().data()));
  parts.name.copy(const_cast<char*>(code->stub_name().data()), code->name_size_);
  std::atomic_ref(code->mark_).store(kInstalled, std::memory_order_release);
  add_to_perf_map(*code);
  if (is_observed(Notice::Code)) observer->code_changed(*code, true);
  return code;
}

void Code::free() {
  if (is_observed(Notice::Code)) observer->code_changed(*this, false);
  mark_ = 0;
  delete optimized_info_;
  code_cache::release(this, total_size());
}

const Code* Code::containing(const void* pc) { return static_cast<const Code*>(code_cache::allocation_containing(pc)); }

const Code* Code::containing_if_any(const void* pc) {
  const Code* code = code_cache::is_readable(pc) ? containing(pc) : nullptr;
  if (code == nullptr || __atomic_load_n(&code->mark_, __ATOMIC_ACQUIRE) != kInstalled) return nullptr;
  // A call may be its last instruction.
  return pc >= code->start() && pc <= code->start() + code->instruction_size_ ? code : nullptr;
}

void Code::for_each(FunctionRef<void(const Code&)> visit) {
  code_cache::for_each_possible_allocation([&](const void* start) {
    const Code& code = *static_cast<const Code*>(start);
    if (code.mark_ == kInstalled) visit(code);
  });
}

const uint8_t* Code::entry() const {
  static_assert(offsetof(Code, optimized_info_) == kOptimizedInfoOffset);
  return start() + (optimized_info_ != nullptr ? optimized_info_->entry_offset : 0);
}

const Site* Code::site_at(const uint8_t* return_address) const {
  const auto offset = static_cast<uint32_t>(return_address - start());
  const auto found = std::ranges::partition_point(sites(), [&](const Site& site) { return site.pc_offset < offset; });
  return found != sites().end() && found->pc_offset == offset ? &*found : nullptr;
}

const uint8_t* Code::entry_at(Bci bci) const {
  const auto wanted = static_cast<uint32_t>(bci);
  const EntryPoint* found = std::partition_point(entries(), entries() + entry_count_,
                                                 [&](const EntryPoint& entry) { return entry.bci < wanted; });
  assert(found->bci == wanted);
  return start() + found->pc_offset;
}

ShortBci Code::bci_near(const uint8_t* pc) const {
  const auto offset = static_cast<uint32_t>(pc - start());
  const auto site_after =
      std::ranges::partition_point(sites(), [&](const Site& site) { return site.pc_offset <= offset; });
  const EntryPoint* entry_after = std::partition_point(
      entries(), entries() + entry_count_, [&](const EntryPoint& entry) { return entry.pc_offset <= offset; });
  const uint32_t site_offset = site_after != sites().begin() ? site_after[-1].pc_offset : 0;
  if (entry_after != entries() && entry_after[-1].pc_offset > site_offset) return ShortBci{entry_after[-1].bci};
  return site_after != sites().begin() ? site_after[-1].bci : ShortBci{0};
}

}  // namespace ijen
