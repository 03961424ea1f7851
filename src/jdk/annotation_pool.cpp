#include "jdk/annotation_pool.h"

#include <algorithm>

#include "loading/class_space.h"
#include "loading/outcomes.h"

namespace ijen {
namespace {

// JVMS 4.7.16 to 4.7.22. Nothing has checked the bytes, and what is malformed is left for Java code to refuse.
class AnnotationRewriter {
 public:
  AnnotationRewriter(std::span<uint8_t> bytes, FunctionRef<uint16_t(PoolIndex)> renumber)
      : rest_(bytes), renumber_(renumber) {}

  void rewrite(std::string_view attribute) {
    if (attribute == "AnnotationDefault") return element_value();
    const bool are_of_types = attribute.ends_with("TypeAnnotations");
    for (size_t lists = attribute.ends_with("ParameterAnnotations") ? number(1) : 1; lists > 0; --lists) {
      for (size_t count = number(2); count > 0 && !rest_.empty(); --count) {
        if (are_of_types) skip_target();
        annotation();
      }
    }
  }

 private:
  static constexpr int kDeepest = 256;

  void skip(size_t size) { rest_ = rest_.subspan(std::min(size, rest_.size())); }

  size_t number(size_t size) {
    size_t value = 0;
    if (rest_.size() >= size) value = size == 1 ? rest_[0] : load_big16(rest_.data());
    skip(size);
    return value;
  }

  void pool_index() {
    if (rest_.size() >= 2)
      store_unaligned(rest_.data(), __builtin_bswap16(renumber_(PoolIndex{load_big16(rest_.data())})));
    skip(2);
  }

  // Those outside code, which alone reach reflection.
  void skip_target() {
    const size_t kind = number(1);
    const bool is_empty = kind >= 0x13 && kind <= 0x15;
    skip(is_empty ? 0 : kind <= 0x01 || kind == 0x16 ? 1 : 2);
    skip(2 * number(1));
  }

  void annotation() {
    pool_index();
    for (size_t count = number(2); count > 0 && !rest_.empty(); --count) {
      pool_index();
      element_value();
    }
  }

  void element_value() {
    if (++depth_ > kDeepest) rest_ = {};
    switch (number(1)) {
      case '@': annotation(); break;
      case '[':
        for (size_t count = number(2); count > 0 && !rest_.empty(); --count) element_value();
        break;
      case 'e': pool_index(); [[fallthrough]];
      default: pool_index();
    }
    --depth_;
  }

  std::span<uint8_t> rest_;
  FunctionRef<uint16_t(PoolIndex)> renumber_;
  int depth_ = 0;
};

bool is_annotation_constant(Tag tag) { return tag == Tag::Utf8 || (tag >= Tag::Integer && tag <= Tag::Double); }

bool are_equal_constants(const ClassFile& file, PoolIndex index, const ClassFile& other, PoolIndex other_index) {
  if (file.tag(index) != other.tag(other_index)) return false;
  return file.tag(index) == Tag::Utf8 ? file.utf8(index) == other.utf8(other_index)
                                      : file.number_bits(index) == other.number_bits(other_index);
}

}  // namespace

ConstantPool reflected_pool_of(Class& klass) {
  const Class* first = &klass;
  while (first->previous_version != nullptr) first = first->previous_version;
  return {klass, *first->file};
}

PoolConstant find_reflected_constant(Class& klass, int32_t index) {
  const ConstantPool first = reflected_pool_of(klass);
  const ptrdiff_t beyond = index - std::ssize(first.file.pool());
  if (beyond < 0) return {&first.file, index};
  const Locked locked(loading_mutex);
  const RareOutcomes* rare = find_rare_outcomes(first.version());
  if (rare == nullptr || beyond >= std::ssize(rare->later_constants)) return {&first.file, index};
  return {rare->later_constants[beyond].first, static_cast<int32_t>(rare->later_constants[beyond].second)};
}

std::vector<uint8_t> for_reflected_pool(ConstantPool pool, std::string_view attribute, Bytes body) {
  std::vector<uint8_t> bytes(body.begin(), body.end());
  const ConstantPool first = reflected_pool_of(pool.owner);
  if (&first.file == &pool.file) return bytes;
  const Locked locked(loading_mutex);
  // Index 0 is one that Java code refuses.
  auto renumber = [&](PoolIndex index) -> uint16_t {
    if (!is_annotation_constant(pool.file.tag(index))) return 0;
    // Most agents keep the pool, and add to its end.
    if (are_equal_constants(pool.file, index, first.file, index)) return static_cast<uint16_t>(index);
    auto& later = rare_outcomes_of(first.version()).later_constants;
    const auto found = std::ranges::find_if(
        later, [&](const auto& known) { return are_equal_constants(pool.file, index, *known.first, known.second); });
    const size_t renumbered = first.file.pool().size() + (found - later.begin());
    if (renumbered > UINT16_MAX) return 0;
    if (found == later.end()) later.emplace_back(&pool.file, index);
    return renumbered;
  };
  AnnotationRewriter(bytes, renumber).rewrite(attribute);
  return bytes;
}

}  // namespace ijen
