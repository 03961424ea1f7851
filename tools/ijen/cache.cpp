// `ijen cache list` and `ijen cache clear`. docs/cache.md describes the files.
#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <ctime>
#include <map>

#include "cache/folder.h"
#include "cache/pack_format.h"
#include "explain/spelling.h"
#include "ijen/descriptor.h"
#include "ijen/input/bad_input.h"
#include "ijen/report.h"

namespace ijen::tool {
namespace {

// An application's packs, or a boot image with what belongs to it.
struct CacheItem {
  std::string application;
  int64_t entries = 0;
  int64_t bytes = 0;
  int64_t used_seconds = 0;  // Since 1970.
  std::vector<std::string> files;
  IJEN_FIELDS(IJEN_FIELD(application), IJEN_FIELD(entries), IJEN_FIELD(bytes), IJEN_FIELD(used_seconds),
              IJEN_FIELD(files))
};

struct CacheListing {
  std::string folder;
  int64_t files = 0;
  int64_t bytes = 0;
  std::vector<CacheItem> items;  // The latest first.
  IJEN_FIELDS(IJEN_FIELD(folder), IJEN_FIELD(files), IJEN_FIELD(bytes), IJEN_FIELD(items))
};

std::string cache_folder_for(const Request& request) {
  const bool is_named = !request.cache_folder.empty();
  const cache::Folder folder = is_named ? cache::examine_folder(request.cache_folder) : cache::configured_folder();
  if (folder.path.empty()) throw BadInput("there is no run cache: " + folder.problem);
  if ((is_named || folder.exists) && access(folder.path.c_str(), R_OK | X_OK) != 0) {
    throw BadInput(fmt::format("cannot read {}: {}", folder.path, std::strerror(errno)));
  }
  return folder.path;
}

std::optional<cache::PackHeader> header_of_pack(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC));
  cache::PackHeader header{};
  if (read(file.get(), &header, sizeof header) != sizeof header || header.magic != cache::PackHeader::kMagic ||
      header.checksum != checksum_of_part(header)) {
    return std::nullopt;
  }
  header.application.back() = 0;
  return header;
}

CacheListing list_cache(const std::string& folder) {
  CacheListing listing;
  listing.folder = folder;
  std::map<std::string, CacheItem> items;
  for (const cache::CacheFile& file : cache::cache_files(folder)) {
    CacheItem& item = items[file.name.substr(0, file.name.find('.'))];
    if (const auto header = file.name.ends_with(".pack") ? header_of_pack(folder + "/" + file.name) : std::nullopt) {
      item.application = header->application.data();
      item.entries += static_cast<int64_t>(header->entry_count);
    }
    item.bytes += static_cast<int64_t>(file.size);
    item.used_seconds = std::max<int64_t>(item.used_seconds, file.used.first);
    item.files.push_back(file.name);
  }
  for (auto& [id, item] : items) {
    if (item.application.empty())
      item.application = id.starts_with("boot-") ? "(of a boot image)" : "(unfinished or damaged)";
    std::ranges::sort(item.files);
    listing.files += std::ssize(item.files);
    listing.bytes += item.bytes;
    listing.items.push_back(std::move(item));
  }
  std::ranges::stable_sort(listing.items, std::greater(), &CacheItem::used_seconds);
  return listing;
}

std::string date_text(time_t seconds) {
  tm parts{};
  char text[32] = "";
  if (localtime_r(&seconds, &parts) != nullptr) std::strftime(text, sizeof text, "%F %R", &parts);
  return text;
}

std::string amount_in(const CacheListing& listing) {
  return fmt::format("{} in {}", explain::bytes_text(listing.bytes), explain::counted(listing.files, "file", "files"));
}

void show_cache(const CacheListing& listing, const Request& /*request*/) {
  constexpr size_t kWidest = 100;
  Table table({"Last used", ">Size", ">Entries", "Application"});
  for (const CacheItem& item : listing.items) {
    table.add({date_text(item.used_seconds), explain::bytes_text(item.bytes), std::to_string(item.entries),
               item.application.size() > kWidest ? item.application.substr(0, kWidest) + "..." : item.application});
  }
  if (!listing.items.empty()) table.print();
  print_line(fmt::format("{} has {}.", listing.folder, amount_in(listing)));
}

void show_clearing(const CacheListing& listing, const Request& /*request*/) {
  print_line(fmt::format("Removed {} from {}.", amount_in(listing), listing.folder));
}

}  // namespace

int run_cache_list(const Request& request) {
  present(request, list_cache(cache_folder_for(request)), show_cache);
  return 0;
}

int run_cache_clear(const Request& request) {
  const CacheListing listing = list_cache(cache_folder_for(request));
  std::string failure;
  for (const CacheItem& item : listing.items) {
    for (const std::string& name : item.files) {
      const std::string path = listing.folder + "/" + name;
      // A running VM may have been quicker.
      if (unlink(path.c_str()) != 0 && errno != ENOENT)
        failure = fmt::format("cannot remove {}: {}", path, std::strerror(errno));
    }
  }
  if (!failure.empty()) throw BadInput(failure);
  present(request, listing, show_clearing);
  return 0;
}

}  // namespace ijen::tool
