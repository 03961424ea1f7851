#include "cache/levels.h"

#include <fmt/core.h>
#include <unistd.h>

#include <charconv>

#include "base/os.h"
#include "cache/folder.h"
#include "cache/row_table.h"

namespace ijen::cache {
namespace {

constexpr size_t kLevelRatio = 4;
// An unused entry lasts through two merges of everything. Those of the upper levels come oftener, and count for less.
constexpr uint32_t kIdlenessOfFullMerge = 5, kMostIdleness = 14;

class Merger {
 public:
  // The newest source comes first.
  Merger(const Application& application, std::vector<Pack*> sources, const MergeBudget& budget)
      : writer_(application), sources_(std::move(sources)), budget_(budget), room_(application.folder_limit / 2) {}

  bool write(std::span<const Row* const> used, uint32_t ageing, const std::string& path) {
    for (const Row* wanted : used) {
      for (Pack* source : sources_) {
        Row* row = source->find(wanted->id);
        if (row != nullptr && !copy(*source, *row, 0)) return false;
      }
    }
    for (Pack* source : sources_) {
      for (Row* row : source->rows_in_order()) {
        const uint32_t idleness = row->idleness + ageing;
        if (idleness <= kMostIdleness && !copy(*source, *row, idleness)) return false;
      }
    }
    return writer_.finish(std::vector(copied_.rows().begin(), copied_.rows().end())) && writer_.publish(path);
  }

 private:
  // False if the merge must be given up.
  bool copy(Pack& source, Row& row, uint32_t idleness) {
    if (copied_.find(row.id) != nullptr || writer_.size() + row.size > room_) return true;
    if (copied_.rows().size() % 64 == 0 && monotonic_nanos() > budget_.deadline) return false;
    if (bytes_.size() < row.size) bytes_.resize(row.size);
    if (!source.read(row, bytes_.data())) return true;
    const std::optional<uint32_t> offset = writer_.append({bytes_.data(), row.size});
    if (!offset) return false;
    Row moved = row;
    moved.offset = *offset;
    moved.idleness = idleness;
    copied_.add(moved);
    return true;
  }

  PackWriter writer_;
  std::vector<Pack*> sources_;
  const MergeBudget& budget_;
  size_t room_;
  RowTable copied_;
  std::vector<uint8_t> bytes_;
};

std::unique_ptr<Pack> open_quietly(const Application& application, const std::string& path) {
  std::string_view problem;
  return Pack::open(path, application.build, Pack::Owner::UserOrRoot, problem);
}

}  // namespace

std::string path_of_level(const Application& application, size_t level) {
  return application.path_with(fmt::format("{}.pack", level));
}

std::optional<Application> find_relative(const Application& application) {
  const std::string shared = fmt::format("{:016x}", application.id.high);
  const std::optional<std::string> name = find_latest_file(application.folder, shared, ".0.pack");
  if (!name) return std::nullopt;
  Application relative = application;
  std::from_chars(name->data() + shared.size(), name->data() + name->size(), relative.id.low, 16);
  return relative.id.low != application.id.low ? std::optional(relative) : std::nullopt;
}

std::optional<size_t> add_level(const Application& application, PackWriter& fresh, std::span<const Row* const> used,
                                const MergeBudget& budget) {
  // As they are now, since other VMs may have saved.
  Levels levels;
  size_t free_level = 0;
  for (size_t level = 0; level < kLevels; ++level) {
    levels[level] = open_quietly(application, path_of_level(application, level));
    if (levels[level] != nullptr) free_level = level + 1;
  }

  std::vector<Pack*> sources;
  size_t target = free_level;
  for (size_t size = fresh.size(); target > 0; --target) {
    Pack* below = levels[target - 1].get();
    if (below == nullptr) continue;
    const bool must_merge = target == kLevels || budget.bytes == MergeBudget::kEverything;
    if (!must_merge && below->file_size() >= kLevelRatio * size) break;
    size += below->file_size();
    if (size > budget.bytes) break;
    sources.push_back(below);
  }

  if (const auto newest = sources.empty() ? nullptr : open_quietly(application, fresh.temporary_path())) {
    sources.insert(sources.begin(), newest.get());
    Merger merger(application, std::move(sources), budget);
    if (merger.write(used, target == 0 ? kIdlenessOfFullMerge : 1, path_of_level(application, target))) {
      for (size_t level = target + 1; level < free_level; ++level) unlink(path_of_level(application, level).c_str());
      return target;
    }
  }
  // With no level free, the old top one is lost.
  target = std::min(free_level, kLevels - 1);
  return fresh.publish(path_of_level(application, target)) ? std::optional(target) : std::nullopt;
}

}  // namespace ijen::cache
