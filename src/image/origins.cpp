#include "image/origins.h"

#include <fmt/core.h>

#include "base/file_identity.h"
#include "base/settings.h"
#include "image/receipts.h"
#include "runtime/loading/boot_files.h"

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

std::optional<Digest> digest_of_class(const ModuleImage& modules, std::string_view name, std::vector<uint8_t>& buffer) {
  if (!modules.read("java.base", fmt::format("{}.class", name), buffer)) return std::nullopt;
  return Digest::of(buffer);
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
    const std::optional<Digest> digest = digest_of_class(*modules, klass->name.text(), buffer);
    if (!digest) continue;  // The JDK has generated it.
    if (*digest != Digest::of(klass->file->bytes())) return false;
    origins.put_text(klass->name.text());
    origins.put(*digest);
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
      if (digest_of_class(*modules, name, buffer) != origins.get<Digest>()) return false;
    }
    return true;
  });
}

std::string pairing_name() {
  const struct stat& status = modules_status();
  return fmt::format("{:016x}", identity_of_vm().with(status.st_size).with(status.st_mtim.tv_sec).low);
}

}  // namespace ijen::image
