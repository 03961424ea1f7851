// The outline of a class file (JVMS 4.1), and the block that it becomes.
#include "classfile/parser.h"

#include <algorithm>
#include <cstdlib>
#include <new>

#include "base/fatal.h"
#include "base/spare_memory.h"
#include "classfile/class_parser.h"
#include "classfile/lasting_blocks.h"
#include "library/jvms.h"
#include "library/version.h"

namespace ijen {
namespace {

constexpr uint32_t kMagic = 0xcafebabe;
constexpr uint16_t kOldestVersion = 45;
constexpr uint16_t kPreviewMinor = 65535;
// The most that a Java array holds. With its tables such a file still has 32-bit offsets.
constexpr size_t kMaxFileSize = INT32_MAX;

uint8_t* resize_block(void* block, size_t size) {
  return static_cast<uint8_t*>(allocate_or_exit("a class file", [=] { return std::realloc(block, size); }));
}

}  // namespace

void FreeClassFile::operator()(const ClassFile* file) const {
  if (!free_lasting_block(file)) std::free(const_cast<ClassFile*>(file));
}

std::variant<OwnedClassFile, ParseError> parse_class_file(Bytes bytes, const ParseOptions& options) {
  return ClassParser(options).parse(bytes);
}

std::variant<OwnedClassFile, ParseError> ClassParser::parse(Bytes input) {
  input_ = input;
  class_name_ = options_.expected_name.empty() ? "<Unknown>" : options_.expected_name;
  const bool ok = parse_prologue() && parse_pool() && parse_identity() && parse_interfaces() && parse_fields() &&
                  parse_methods() && parse_class_attributes() && check_ending();
  if (!ok) return std::move(error_);
  return finish();
}

bool ClassParser::record_error(ParseError::Kind kind, fmt::string_view format, fmt::format_args args,
                               bool name_the_file) {
  error_ = {kind, fmt::vformat(format, args)};
  if (name_the_file) error_.message.append(" in class file ").append(class_name_);
  return false;
}

bool ClassParser::parse_prologue() {
  if (input_.size() > kMaxFileSize) return reject("Too many bytes");
  if (!need(8)) return false;
  if (const uint32_t magic = u4(); magic != kMagic) return reject("Incompatible magic value {}", magic);
  const uint16_t minor = u2();
  const uint16_t major = u2();
  if (!check_version(major, minor) || !need(3)) return false;
  const uint16_t pool_size = u2();
  if (pool_size == 0) return reject("Illegal constant pool size 0");

  const size_t bytes_offset = ClassFile::pool_offset() + pool_size * sizeof(PoolEntry);
  uint8_t* block = resize_block(nullptr, bytes_offset + input_.size());
  std::memset(block, 0, bytes_offset);
  std::memcpy(block + bytes_offset, input_.data(), input_.size());
  file_ = new (block) ClassFile;
  file_->bytes_ = {static_cast<uint32_t>(bytes_offset), static_cast<uint32_t>(input_.size())};
  file_->pool_size_ = pool_size;
  file_->major_version_ = major;
  file_->minor_version_ = minor;
  input_ = file_->bytes();

  if (strict_) name_rules_ = major < 49 ? NameRules::JavaIdentifiers : NameRules::Unqualified;
  return true;
}

bool ClassParser::check_version(uint16_t major, uint16_t minor) {
  constexpr auto kKind = ParseError::Kind::UnsupportedClassVersion;
  const uint16_t newest = known::newest_class_file_version();
  const auto compiled_with = [&](std::string_view fault) {
    return fail_with(kKind, "{} (class file version {}.{}) was compiled with {}", class_name_, major, minor, fault);
  };
  if (major < kOldestVersion) return compiled_with("an invalid major version");
  if (major > newest) {
    return fail_with(kKind,
                     "{} has been compiled by a more recent version of the Java Runtime (class file version {}.{}), "
                     "this version of the Java Runtime only recognizes class file versions up to {}.0",
                     class_name_, major, minor, newest);
  }
  if (major < 56 || minor == 0) return true;
  if (minor != kPreviewMinor) return compiled_with("an invalid non-zero minor version");
  if (major != newest) {
    return compiled_with(
        fmt::format("preview features that are unsupported. This version of the Java Runtime only recognizes preview "
                    "features for class file version {}.{}",
                    newest, kPreviewMinor));
  }
  return options_.preview_enabled ||
         fail_with(kKind,
                   "Preview features are not enabled for {} (class file version {}.{}). Try running with "
                   "'--enable-preview'",
                   class_name_, major, minor);
}

bool ClassParser::parse_identity() {
  if (!need(8)) return false;
  uint16_t flags = u2() & (acc::kClassFlags | acc::kModule);
  // Old compilers left this flag out.
  if ((flags & acc::kInterface) != 0 && version() < 50) flags |= acc::kAbstract;
  if (!check_class_flags(flags)) return false;
  file_->flags_ = flags & acc::kClassFlags;
  if (module_tag_ != 0) return reject("Unknown constant tag {}", module_tag_);

  const PoolIndex self = file_->this_class_ = read_index();
  if (!is(Tag::Class, self)) return reject("Invalid this class index {} in constant pool", number(self));
  if (file_->name().text().starts_with('[')) return reject("Bad class name");
  class_name_ = file_->name().text();

  const PoolIndex super = file_->super_class_ = read_index();
  if (super == PoolIndex::None && class_name_ == jvms::kObject) return true;
  if (!is(Tag::Class, super)) return reject("Invalid superclass index {}", number(super));
  return !file_->class_name(super).text().starts_with('[') || reject("Bad superclass name");
}

bool ClassParser::check_class_flags(uint16_t flags) {
  const auto any = [&](int mask) { return (flags & mask) != 0; };
  if (any(acc::kModule) && version() >= 53) {
    return fail_with(ParseError::Kind::NoClassDefFound, "{} is not a class because access_flag ACC_MODULE is set",
                     class_name_);
  }
  if (!strict_) return true;
  const int foreign = any(acc::kInterface) ? acc::kSuper | acc::kEnum : acc::kAnnotation;
  const bool illegal =
      (any(acc::kAbstract) ? any(acc::kFinal) : any(acc::kInterface)) || (version() >= 49 && any(foreign));
  return !illegal || fail("Illegal class modifiers in class {}: 0x{:X}", class_name_, flags & ~acc::kModule);
}

bool ClassParser::parse_interfaces() {
  file_->interfaces_ = at_;
  const uint16_t count = u2();
  for (int i = 0; i < count; ++i) {
    if (!need(2)) return false;
    const PoolIndex index = read_index();
    if (!is(Tag::Class, index)) return reject("Interface name has bad constant pool index {}", number(index));
    if (file_->class_name(index).text().starts_with('[')) return reject("Bad interface name");
  }
  if (!strict_ || count < 2) return true;

  std::vector<std::pair<uint32_t, std::string_view>> names;
  names.reserve(count);
  std::vector<bool> is_listed(file_->pool_size_);
  for (const PoolIndex index : file_->interfaces()) {
    const Name name = file_->class_name(index);
    names.emplace_back(name.hash(), name.text());
    // One repeat is enough, and many of one long name would make the sort slow.
    auto listed = is_listed[number(file_->first_link(index))];
    if (listed) break;
    listed = true;
  }
  std::sort(names.begin(), names.end());
  const auto twin = std::adjacent_find(names.begin(), names.end());
  return twin == names.end() || reject("Duplicate interface name \"{}\"", twin->second);
}

bool ClassParser::check_ending() {
  if (at_ != input_.size()) return fail("Extra bytes at the end of class file {}", class_name_);
  if (class_name_ == jvms::kObject && !file_->interfaces().empty()) {
    return reject("java.lang.Object cannot implement an interface");
  }
  if (is_interface() && file_->super_class_ != PoolIndex::None &&
      file_->class_name(file_->super_class_) != jvms::kObject) {
    return reject("Interfaces must have java.lang.Object as superclass");
  }
  return true;
}

OwnedClassFile ClassParser::finish() {
  // The tables with the smallest rows come last, so none needs padding.
  const auto for_each_table = [&](auto visit) {
    visit(file_->fields_, fields_);
    visit(file_->methods_, methods_);
    visit(file_->call_sites_, call_sites_);
    visit(file_->bootstrap_methods_, bootstrap_methods_);
    if (record_) visit(file_->record_components_, record_components_);
    visit(file_->field_index_, field_index_);
    visit(file_->method_index_, method_index_);
  };
  const size_t bytes_end = file_->bytes_.offset + input_.size();
  size_t size = align_up(bytes_end, alignof(ClassFile));
  for_each_table([&](auto& table, const auto& rows) {
    table = {static_cast<uint32_t>(size), static_cast<uint32_t>(rows.size())};
    size += std::span(rows).size_bytes();
  });
  size = align_up(size, alignof(ClassFile));

  uint8_t* block = resize_block(file_, size);
  file_ = reinterpret_cast<ClassFile*>(block);
  file_->block_size_ = static_cast<uint32_t>(size);
  file_->digest_ = options_.digest != nullptr ? *options_.digest : Digest::of(file_->bytes());
  std::memset(block + bytes_end, 0, size - bytes_end);
  for_each_table([&](const auto& table, const auto& rows) {
    if (!rows.empty()) std::memcpy(block + table.offset, rows.data(), std::span(rows).size_bytes());
  });
  return OwnedClassFile(std::exchange(file_, nullptr));
}

}  // namespace ijen
