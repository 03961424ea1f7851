// Finding a character or a string in a string. A character is a uint8_t in Latin-1 and a uint16_t in UTF-16.
#include "intrinsics/leaves/arguments.h"
#include "intrinsics/leaves/long_work.h"
#include "x64/leaves/features.h"
#include "x64/leaves/vectors.h"

namespace ijen::leaves {
namespace {

template <class Char>
struct IsChar {
  const Char* text;
  Char wanted;

  template <int size>
  [[gnu::target("avx2")]] uint32_t mask(ptrdiff_t at) const {
    return byte_mask(load_vector<Char, size>(text + at) == wanted);
  }
};

// A first character alone would match too often.
template <class Char>
struct HasEnds {
  IsChar<Char> first;
  IsChar<Char> last;

  template <int size>
  [[gnu::target("avx2")]] uint32_t mask(ptrdiff_t at) const {
    return first.template mask<size>(at) & last.template mask<size>(at);
  }
};

template <class Char>
[[gnu::target("avx2,bmi,bmi2")]] Value find_char(Ref<ByteArray> array, int32_t wanted, int32_t from, int32_t end) {
  if (!holds_as<Char>(array, from, int64_t{end} - from) || wanted != static_cast<Char>(wanted)) return kDeclined;
  const IsChar<Char> test{view_as<Char>(array).data() + from, static_cast<Char>(wanted)};
  const ptrdiff_t found = from + first_passing<Char>(test, end - from);
  return found < end ? found : -1;
}

template <class Char, class WantedChar>
[[gnu::target("avx2,bmi,bmi2")]] Value find_text(Ref<ByteArray> array, int32_t length, Ref<ByteArray> wanted_array,
                                                 int32_t wanted_length, int32_t from) {
  if (!holds_as<Char>(array, 0, length) || !holds_as<WantedChar>(wanted_array, 0, wanted_length)) return kDeclined;
  if (wanted_length == 0 || from < 0) return kDeclined;
  const Char* text = view_as<Char>(array).data();
  const WantedChar* wanted = view_as<WantedChar>(wanted_array).data();
  const ptrdiff_t last = wanted_length - 1, end = length - last;
  const HasEnds<Char> test{{text, wanted[0]}, {text + last, wanted[last]}};
  constexpr int kLanes = 32 / sizeof(Char);
  constexpr uint32_t kFirstBytes = sizeof(Char) == 1 ? UINT32_MAX : 0x5555'5555;
  for (ptrdiff_t at = from; at < end; at += kLanes) {
    uint32_t mask = end - at > kLanes ? test.template mask<32>(at) : short_mask<Char>(test, at, end);
    for (mask &= kFirstBytes; mask != 0; mask &= mask - 1) {
      const ptrdiff_t start = at + _tzcnt_u32(mask) / sizeof(Char);
      ptrdiff_t same = 1;
      while (same < last && text[start + same] == wanted[same]) ++same;
      if (same >= last) return start;
    }
  }
  return -1;
}

// Calls search(first, count) on pieces of the places where a match may start, until one has a match.
template <class Search, class... T>
Value first_match(Pieces starts, Search search, Ref<T>&... objects) {
  Value found = -1;
  auto goes_on = [&](int32_t first, int32_t count) {
    found = search(first, count);
    return found.as<int32_t>() < 0;
  };
  in_pieces(starts, goes_on, objects...);
  return found;
}

template <class Char>
[[gnu::noinline]] Value find_char_far(Ref<ByteArray> array, int32_t wanted, int32_t from, int32_t end) {
  if (!holds_as<Char>(array, from, int64_t{end} - from)) return kDeclined;
  auto search = [&](int32_t first, int32_t count) {
    return find_char<Char>(array, wanted, from + first, from + first + count);
  };
  return first_match({end - from}, search, array);
}

template <class Char>
Value index_of_char(Ref<ByteArray> array, int32_t wanted, int32_t from, int32_t end) {
  if (is_long(int64_t{end} - from)) return find_char_far<Char>(array, wanted, from, end);
  return find_char<Char>(array, wanted, from, end);
}

template <class Char, class WantedChar>
[[gnu::noinline]] Value find_text_far(Ref<ByteArray> array, int32_t length, Ref<ByteArray> wanted,
                                      int32_t wanted_length, int32_t from) {
  constexpr int32_t kFewestStarts = 256, kLongestWanted = 1 << 14;
  if (!holds_as<Char>(array, from, int64_t{length} - from) || wanted_length > kLongestWanted) return kDeclined;
  auto search = [&](int32_t first, int32_t count) {
    return find_text<Char, WantedChar>(array, from + first + count + wanted_length - 1, wanted, wanted_length,
                                       from + first);
  };
  const Pieces starts{length - from - wanted_length + 1, std::max(kPieceLength / wanted_length, kFewestStarts)};
  return first_match(starts, search, array, wanted);
}

// At worst, the whole of the wanted text is compared at each start.
template <class Char, class WantedChar>
Value index_of_text(Ref<ByteArray> array, int32_t length, Ref<ByteArray> wanted, int32_t wanted_length, int32_t from) {
  if (wanted_length > 0 && is_long((int64_t{length} - from) * wanted_length))
    return find_text_far<Char, WantedChar>(array, length, wanted, wanted_length, from);
  return find_text<Char, WantedChar>(array, length, wanted, wanted_length, from);
}

template <class Function>
Leaf searching(Function* function) {
  return with(Feature::Avx2, Leaf(function, kMayDecline | kOnlyReads | kMayPause));
}

}  // namespace

Leaf find_char_in_latin1_leaf() { return searching(index_of_char<uint8_t>); }
Leaf find_char_in_utf16_leaf() { return searching(index_of_char<uint16_t>); }
Leaf find_latin1_leaf() { return searching(index_of_text<uint8_t, uint8_t>); }
Leaf find_utf16_leaf() { return searching(index_of_text<uint16_t, uint16_t>); }
Leaf find_latin1_in_utf16_leaf() { return searching(index_of_text<uint16_t, uint8_t>); }

}  // namespace ijen::leaves
