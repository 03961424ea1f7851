#include "ijen/resources.h"

#include <zip.h>

#include <filesystem>

#include "base/os.h"

namespace ijen::tool {
namespace {

constexpr size_t kLargestResource = 64 << 20;

bool read_entry(zip* jar, const std::string& name, std::vector<uint8_t>& out) {
  zip_stat_t entry;
  if (zip_stat(jar, name.c_str(), 0, &entry) != 0 || entry.size > kLargestResource) return false;
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(zip_fopen_index(jar, entry.index, 0), zip_fclose);
  out.resize(entry.size);
  return file != nullptr && zip_fread(file.get(), out.data(), out.size()) == std::ssize(out);
}

}  // namespace

bool Resources::operator()(const std::string& place, const std::string& name, std::vector<uint8_t>& out) {
  std::error_code ignored;
  if (std::filesystem::is_regular_file(place, ignored)) {
    if (std::exchange(jar_path_, place) != place) jar_.reset(zip_open(place.c_str(), ZIP_RDONLY, nullptr), zip_discard);
    return jar_ != nullptr && read_entry(jar_.get(), name, out);
  }
  const std::string path = place + "/" + name;
  // Anything but a regular file has the largest size.
  const std::optional<std::string> bytes =
      std::filesystem::file_size(path, ignored) <= kLargestResource ? read_file(path) : std::nullopt;
  if (bytes) out.assign(bytes->begin(), bytes->end());
  return bytes.has_value();
}

}  // namespace ijen::tool
