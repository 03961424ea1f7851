#include "image/origins.h"

#include <fmt/core.h>

#include "base/checksum.h"
#include "base/file_identity.h"
#include "base/settings.h"
#include "image/receipts.h"
#include "loading/boot_files.h"
#include "loading/event_classes.h"
#include "loading/loader.h"
#include "loading/replaced_methods.h"
#include "object/known.h"

namespace ijen::image {
namespace {

std::string modules_path() { return settings.java_home + "/lib/modules"; }

const struct stat& modules_status() {
  static const struct stat status = [] {
    struct stat found = {};
    stat(modules_path().c_str(), &found);
    return found;
  }();
  return status;
}

std::optional<uint64_t> checksum_of_class(const ModuleImage& modules, std::string_view name,
                                          std::vector<uint8_t>& buffer) {
  if (!modules.read("java.base", fmt::format("{}.class", name), buffer)) return std::nullopt;
  return checksum_of(buffer);
}

}  // namespace

bool write_origins(std::span<Class* const> classes, Header& header, RecordWriter& origins) {
  header.modules = identity_of(modules_status()).value_or(Digest());
  header.modules_size = modules_status().st_size;
  const std::unique_ptr<ModuleImage> modules = ModuleImage::open(modules_path());
  if (modules == nullptr) return false;
  std::vector<uint8_t> buffer;
  for (const Class* klass : classes) {
    if (klass->file == nullptr || klass->has(trait::kHidden)) continue;
    const std::optional<uint64_t> checksum = checksum_of_class(*modules, klass->name.text(), buffer);
    if (!checksum) continue;  // The JDK has generated it.
    if (*checksum != checksum_of(klass->file->bytes()) && !is_event_class(*klass)) return false;
    origins.put_text(klass->name.text());
    origins.put(*checksum);
  }
  // The image has the verdicts on these, whether or not it has the classes.
  for (const ReplacedMethods& row : replaced_methods()) {
    if (loaded_class(row.holder) != nullptr) continue;
    const std::string_view name = known::name_of(row.holder);
    origins.put_text(name);
    origins.put(checksum_of_class(*modules, name, buffer).value_or(0));
  }
  origins.put_text({});
  return true;
}

bool may_be_of_this_jdk(const Header& header) {
  return header.modules_size == static_cast<uint64_t>(modules_status().st_size);
}

bool is_of_this_jdk(const Header& header, RecordReader origins) {
  if (identity_of(modules_status()) == header.modules) return true;
  return passes_check(header.digest.with("the JDK"), modules_status(), [&] {
    const std::unique_ptr<ModuleImage> modules = ModuleImage::open(modules_path());
    if (modules == nullptr) return false;
    std::vector<uint8_t> buffer;
    for (std::string_view name; !(name = origins.get_text()).empty();) {
      if (checksum_of_class(*modules, name, buffer).value_or(0) != origins.get<uint64_t>()) return false;
    }
    return true;
  });
}

std::string pairing_name() {
  const struct stat& status = modules_status();
  return fmt::format("{:016x}", identity_of_vm().with(status.st_size).with(status.st_mtim.tv_sec).start());
}

}  // namespace ijen::image
