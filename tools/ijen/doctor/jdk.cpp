#include "ijen/doctor/jdk.h"

#include <fmt/core.h>

#include "base/text.h"
#include "classfile/class_file.h"
#include "classfile/descriptor.h"
#include "ijen/input/bad_input.h"
#include "library/release_file.h"
#include "library/version.h"

namespace ijen::doctor {
namespace {

// The VM's parser refuses a module-info, which only the class library reads.
class ModuleInfoReader {
 public:
  explicit ModuleInfoReader(Bytes bytes) : rest_(bytes) {}

  Bytes take(size_t size) {
    if (size > rest_.size()) throw tool::BadInput("a module-info in the JDK's lib/modules is cut short");
    const Bytes taken = rest_.first(size);
    rest_ = rest_.subspan(size);
    return taken;
  }
  size_t u2() { return load_big16(take(2).data()); }
  size_t u4() { return load_big32(take(4).data()); }

 private:
  Bytes rest_;
};

}  // namespace

Jdk::Jdk(const std::string& home) : image_(ModuleImage::open(home + "/lib/modules")) {
  if (image_ == nullptr) throw tool::BadInput(fmt::format("cannot read {}/lib/modules", home));
  const std::optional<known::ReleaseFile> release = known::read_release_file(home);
  if (!release || release->modules.empty())
    throw tool::BadInput(fmt::format("{}/release does not give the JDK's version and modules", home));
  if (!known::is_supported_jdk(release->major_version())) {
    throw tool::BadInput(
        fmt::format("{} is version {}, and not OpenJDK {}", home, release->version, known::kSupportedJdksInWords));
  }
  known::jdk_version = release->major_version();
  std::vector<uint8_t> bytes;
  for (const std::string_view module : split(release->modules, ' ')) {
    if (image_->read(module, "module-info.class", bytes)) add_module(module, bytes);
  }
}

// JVMS 4.7.25. Every package that the pool names is the module's own.
void Jdk::add_module(std::string_view module, Bytes module_info) {
  constexpr uint8_t kModuleTag = 19, kPackageTag = 20;
  ModuleInfoReader in(module_info);
  in.take(8);
  std::map<size_t, std::string> texts;
  std::map<size_t, size_t> package_names;
  for (size_t index = 1, count = in.u2(); index < count; ++index) {
    const uint8_t tag = in.take(1)[0];
    if (Tag{tag} == Tag::Utf8) {
      const Bytes text = in.take(in.u2());
      texts[index].assign(text.begin(), text.end());
    } else if (tag == kPackageTag) {
      package_names[index] = in.u2();
    } else if (Tag{tag} == Tag::Long || Tag{tag} == Tag::Double) {  // Numbers come with annotations.
      in.take(8);
      ++index;
    } else {
      in.take(tag == kModuleTag || Tag{tag} == Tag::Class || Tag{tag} == Tag::String ? 2 : 4);
    }
  }
  for (const auto& [index, name] : package_names) packages_[texts[name]].module = module;

  in.take(12);  // Flags and names, and the counts of interfaces, fields and methods, which are zero.
  for (size_t attributes = in.u2(); attributes > 0; --attributes) {
    const bool is_module = texts[in.u2()] == "Module";
    ModuleInfoReader body(in.take(in.u4()));
    if (!is_module) continue;
    body.take(6);
    body.take(6 * body.u2());  // What it requires.
    for (size_t exports = body.u2(); exports > 0; --exports) {
      Package& package = packages_[texts[package_names[body.u2()]]];
      body.take(2);
      package.is_exported = body.take(2 * body.u2()).empty();
    }
  }
}

const Jdk::Package* Jdk::package_for(std::string_view class_name) const {
  const auto found = packages_.find(package_of(class_name));
  return found != packages_.end() ? &found->second : nullptr;
}

bool Jdk::read_class(const Package& package, std::string_view name, std::vector<uint8_t>& out) const {
  return image_->read(package.module, fmt::format("{}.class", name), out);
}

}  // namespace ijen::doctor
