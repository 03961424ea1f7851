#include "ijen/doctor/place.h"

#include <fmt/core.h>
#include <strings.h>
#include <zip.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <fstream>

#include "base/bits.h"
#include "base/text.h"
#include "explain/spelling.h"
#include "ijen/input/bad_input.h"
#include "library/version.h"

namespace ijen::doctor {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kClassSuffix = ".class";
constexpr int kBaseRelease = 0, kFirstRelease = 8;
constexpr uint64_t kLargestFile = uint64_t{256} << 20;

// Empty if no program would ask the loader for that file as a class.
std::string_view class_in(std::string_view resource) {
  if (!resource.ends_with(kClassSuffix) || resource.starts_with("META-INF/")) return {};
  resource.remove_suffix(kClassSuffix.size());
  return resource.ends_with("module-info") || resource.find('.') != std::string_view::npos ? "" : resource;
}

bool says_multi_release(std::string_view manifest) {
  constexpr std::string_view kLine = "Multi-Release: true";
  while (!manifest.empty()) {
    std::string_view line = take_until(manifest, '\n');
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (line.empty()) break;
    if (line.size() == kLine.size() && strncasecmp(line.data(), kLine.data(), kLine.size()) == 0) return true;
  }
  return false;
}

// Takes "META-INF/versions/N/" off the name of an entry, if this Java uses that release.
int take_release(std::string_view& resource) {
  std::string_view rest = resource;
  if (!consume_prefix(rest, "META-INF/versions/")) return kBaseRelease;
  const std::string_view digits = take_until(rest, '/');
  int release = 0;
  const bool is_number = std::from_chars(digits.begin(), digits.end(), release).ptr == digits.end();
  if (!is_number || release < kFirstRelease || release > known::jdk_version) return kBaseRelease;
  resource = rest;
  return release;
}

// Java accepts a jar that has a script in front, but libzip must be told where it starts. The archive's last record
// gives the size and the offset of the directory that lies just before it.
uint64_t prefix_size(const fs::path& jar) {
  constexpr int64_t kRecordSize = 22, kLongestComment = 0xffff;
  constexpr size_t kDirectorySizeAt = 12, kDirectoryOffsetAt = 16;
  std::ifstream file(jar, std::ios::binary | std::ios::ate);
  const int64_t size = file.tellg();
  std::string tail(std::clamp(size, int64_t{0}, kRecordSize + kLongestComment), '\0');
  file.seekg(size - std::ssize(tail)).read(tail.data(), std::ssize(tail));
  const size_t record = tail.rfind("PK\5\6");
  if (record == std::string::npos || record + kRecordSize > tail.size()) return 0;
  const uint64_t actual = size - tail.size() + record;
  const uint64_t claimed = uint64_t{load_unaligned<uint32_t>(&tail[record + kDirectorySizeAt])} +
                           load_unaligned<uint32_t>(&tail[record + kDirectoryOffsetAt]);
  return actual > claimed ? actual - claimed : 0;
}

}  // namespace

void Place::CloseJar::operator()(zip* jar) const { zip_discard(jar); }

Place::Place(fs::path path, std::string title) : path_(std::move(path)), title_(std::move(title)) {
  std::error_code error;
  const fs::file_status status = fs::status(path_, error);
  if (error) refuse(error.message());
  if (fs::is_directory(status)) {
    std::vector<fs::path> ancestors;
    list_folder("", ancestors);
  } else {
    if (!fs::is_regular_file(status)) refuse("it is neither a jar nor a folder");
    open_jar();
    list_jar();
  }
}

void Place::refuse(std::string_view reason) const {
  throw tool::BadInput(explain::printable(fmt::format("cannot read {}: {}", title_, reason)));
}

void Place::open_jar() {
  zip_error_t error;
  zip_error_init(&error);
  auto open_from = [&](uint64_t start) {
    zip_source_t* source = zip_source_file_create(path_.c_str(), start, -1, &error);
    if (source != nullptr) jar_.reset(zip_open_from_source(source, ZIP_RDONLY, &error));
    if (jar_ == nullptr) zip_source_free(source);
  };
  open_from(0);
  if (jar_ == nullptr) open_from(prefix_size(path_));
  const std::string reason = zip_error_strerror(&error);
  zip_error_fini(&error);
  if (jar_ == nullptr) refuse(reason);
}

void Place::list_jar() {
  std::vector<uint8_t> manifest;
  const bool has_releases = read("META-INF/MANIFEST.MF", manifest) &&
                            says_multi_release({reinterpret_cast<const char*>(manifest.data()), manifest.size()});
  std::map<std::string_view, int> releases;
  for (zip_int64_t number = 0; number < zip_get_num_entries(jar_.get(), 0); ++number) {
    const char* entry = zip_get_name(jar_.get(), number, ZIP_FL_ENC_RAW);
    if (entry == nullptr) refuse(zip_strerror(jar_.get()));
    std::string_view resource = entry;
    const int release = has_releases ? take_release(resource) : kBaseRelease;
    const std::string_view name = class_in(resource);
    if (name.empty() || (has_releases && release < releases[name])) continue;
    if (has_releases) releases[name] = release;
    classes_[std::string(name)] = number;
  }
}

void Place::list_folder(const std::string& package, std::vector<fs::path>& ancestors) {
  std::error_code error;
  const fs::path folder = fs::canonical(path_ / package, error);
  if (std::ranges::find(ancestors, folder) != ancestors.end()) return;  // A link that leads back up.
  ancestors.push_back(folder);
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    const std::string resource = package + entry.path().filename().string();
    std::error_code dangling;
    if (entry.is_directory(dangling)) {
      if (resource.find('.') == std::string::npos) list_folder(resource + '/', ancestors);
    } else if (!class_in(resource).empty() && entry.is_regular_file(dangling)) {
      classes_.emplace(class_in(resource), 0);
    }
  }
  if (error) refuse(package.empty() ? error.message() : package + ": " + error.message());
  ancestors.pop_back();
}

std::vector<uint8_t> Place::read_entry(uint64_t number) const {
  zip_stat_t entry;
  if (zip_stat_index(jar_.get(), number, 0, &entry) != 0) refuse(zip_strerror(jar_.get()));
  if (entry.size > kLargestFile) refuse(fmt::format("{} is too large", entry.name));
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(zip_fopen_index(jar_.get(), number, 0), zip_fclose);
  if (file == nullptr) refuse(fmt::format("{}: {}", entry.name, zip_strerror(jar_.get())));
  std::vector<uint8_t> bytes(entry.size);
  const zip_int64_t size = zip_fread(file.get(), bytes.data(), bytes.size());
  if (size != std::ssize(bytes)) {
    refuse(fmt::format("{}: {}", entry.name, size < 0 ? zip_file_strerror(file.get()) : "it is cut short"));
  }
  return bytes;
}

std::vector<uint8_t> Place::read_class(std::string_view name) const {
  if (jar_ != nullptr) return read_entry(classes_.find(name)->second);
  const std::string resource = fmt::format("{}{}", name, kClassSuffix);
  std::ifstream file(path_ / resource, std::ios::binary | std::ios::ate);
  if (!file) refuse(fmt::format("{}: {}", resource, std::strerror(errno)));
  const auto size = static_cast<uint64_t>(file.tellg());
  if (size > kLargestFile) refuse(resource + " is too large");
  std::vector<uint8_t> bytes(size);
  if (!file.seekg(0).read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes))) refuse(resource + " is cut short");
  return bytes;
}

bool Place::read(std::string_view resource, std::vector<uint8_t>& out) const {
  if (const std::string_view name = class_in(resource); !name.empty()) {
    if (!classes_.contains(name)) return false;
    out = read_class(name);
    return true;
  }
  const zip_int64_t number =
      jar_ != nullptr ? zip_name_locate(jar_.get(), std::string(resource).c_str(), ZIP_FL_NOCASE) : -1;
  if (number >= 0) out = read_entry(number);
  return number >= 0;
}

}  // namespace ijen::doctor
