// Checks the table of the JDK against the lib/modules of the build's JDK, or of the one that IJEN_UNIT_JDK names.
#include <gtest/gtest.h>

#include <cstdlib>
#include <map>

#include "classfile/parser.h"
#include "library/rows.h"
#include "loading/boot_files.h"
#include "object/modifiers.h"

namespace ijen {
namespace {

// Updates of 17 and 21 take these over from 25, each in its own time. There the VM has to allow for either.
bool is_being_backported(KnownClass id) {
  return id == KnownClass::SHA3 || id == KnownClass::SHA3Parallel || id == KnownClass::MlDsa || id == KnownClass::MlKem;
}

class LibraryTable : public testing::Test {
 protected:
  // Of a class file. A JDK's major version is its feature release plus 44.
  static constexpr size_t kLowByteOfMajor = 7;
  static constexpr int kMajorOfRelease0 = 44;

  void SetUp() override {
    const char* home = std::getenv("IJEN_UNIT_JDK");
    modules_ = ModuleImage::open(std::string(home != nullptr ? home : IJEN_STOCK_JDK) + "/lib/modules");
    ASSERT_NE(modules_, nullptr);
    version_ = bytes_of("java/lang/Object").at(kLowByteOfMajor) - kMajorOfRelease0;
    known::jdk_version = version_;
  }

  // Empty if the JDK lacks the class.
  std::vector<uint8_t> bytes_of(std::string_view name) const {
    std::vector<uint8_t> bytes;
    for (const char* module : {"java.base", "java.management", "jdk.management", "jdk.management.agent",
                               "jdk.incubator.foreign", "jdk.jfr"}) {
      if (modules_->read(module, std::string(name) + ".class", bytes)) return bytes;
    }
    return {};
  }

  // Null if the JDK lacks the class.
  const ClassFile* file_of(KnownClass id) {
    if (files_.contains(id)) return files_[id].get();
    std::vector<uint8_t> bytes = bytes_of(known::name_of(id));
    if (bytes.empty()) return nullptr;
    files_[id] =
        std::get<OwnedClassFile>(parse_class_file(bytes, {.expected_name = known::name_of(id), .trusted = true}));
    return files_[id].get();
  }

  // Nothing if the JDK lacks the member.
  std::optional<uint16_t> flags_of(KnownClass holder, std::string_view name, std::string_view descriptor) {
    const ClassFile* file = file_of(holder);
    if (file == nullptr) return std::nullopt;
    if (const int index = file->find_field(Name(name), Name(descriptor)); index >= 0)
      return file->fields()[index].flags;
    if (const int index = file->find_method(Name(name), Name(descriptor)); index >= 0)
      return file->methods()[index].flags;
    return std::nullopt;
  }

  bool depends_on_update(KnownClass id) const { return version_ < 25 && is_being_backported(id); }

  void expect_as_its_row_says(const auto& row) {
    if (depends_on_update(row.holder)) return;
    const std::optional<uint16_t> flags = flags_of(row.holder, row.name, row.descriptor);
    const bool is_present = flags && ((*flags & acc::kStatic) != 0) == row.is_static;
    EXPECT_EQ(is_present, row.versions.contain(version_))
        << known::name_of(row.holder) << " " << row.name << " " << row.descriptor << " in JDK " << version_;
  }

  int version_ = 0;

 private:
  std::unique_ptr<ModuleImage> modules_;
  std::map<KnownClass, OwnedClassFile> files_;
};

TEST_F(LibraryTable, AClassIsInExactlyItsVersions) {
  for (const known::ClassRow& row : std::span(known::kClassRows).subspan(1)) {
    // In another version, an anonymous class's number may belong to a different class.
    const bool is_anonymous = row.name[row.name.find_last_not_of("0123456789")] == '$';
    if (is_anonymous && !row.versions.contain(version_)) continue;
    if (depends_on_update(static_cast<KnownClass>(&row - known::kClassRows))) continue;
    EXPECT_EQ(!bytes_of(row.name).empty(), row.versions.contain(version_)) << row.name << " in JDK " << version_;
  }
}

TEST_F(LibraryTable, AFieldIsInExactlyItsVersions) {
  for (const known::FieldRow& row : known::kFieldRows) {
    if (row.kind != known::FieldKind::Hidden) expect_as_its_row_says(row);
  }
}

TEST_F(LibraryTable, AMethodIsInExactlyItsVersions) {
  for (const known::MethodRow& row : std::span(known::kMethodRows).subspan(1)) expect_as_its_row_says(row);
}

// These two also fail if something has two rows.
TEST(LibraryIds, AClassIsFoundByItsName) {
  for (size_t number = 1; number < std::size(known::kClassRows); ++number) {
    const auto id = static_cast<KnownClass>(number);
    const std::string_view name = known::kClassRows[number].name;
    EXPECT_EQ(known::class_named(name) == id, known::has(id)) << name;
  }
  EXPECT_EQ(known::class_named("java/lang/Objec"), KnownClass::None);
  EXPECT_EQ(known::class_named(""), KnownClass::None);
}

TEST(LibraryIds, AMethodIsFoundByItsClassNameAndDescriptor) {
  for (size_t number = 1; number < std::size(known::kMethodRows); ++number) {
    const auto id = static_cast<KnownMethod>(number);
    const known::MethodRow& row = known::kMethodRows[number];
    EXPECT_EQ(known::method_named(row.holder, row.name, row.descriptor) == id, known::has(id))
        << known::name_of(row.holder) << " " << row.name << " " << row.descriptor;
  }
}

TEST(LibraryIds, AnotherDescriptorOrClassIsAnotherMethod) {
  EXPECT_EQ(known::method_named(KnownClass::Thread, "sleep", "(J)V"), KnownMethod::Thread_sleep);
  EXPECT_EQ(known::method_named(KnownClass::Thread, "sleep", "(I)V"), KnownMethod::None);
  EXPECT_EQ(known::method_named(KnownClass::Object, "sleep", "(J)V"), KnownMethod::None);
  EXPECT_EQ(known::method_named(KnownClass::None, "sleep", "(J)V"), KnownMethod::None);
}

}  // namespace
}  // namespace ijen
