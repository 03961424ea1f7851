#include "service/scale.h"

#include <strings.h>

#include "runtime/exceptions.h"

namespace ijen::service {
namespace {

const char* unit_name(size_t unit) {
  switch (unit) {
    case GiB: return "GB";
    case MiB: return "MB";
    case KiB: return "KB";
    default: return "";
  }
}

size_t largest_unit_in(size_t bytes) {
  for (const size_t unit : {GiB, MiB, KiB}) {
    if (bytes >= unit) return unit;
  }
  return 1;
}

}  // namespace

Throws<Scale> Scale::parse(Thread& thread, std::string_view text) {
  const std::string word(text);
  auto is = [&](const std::string& name) { return strcasecmp(word.c_str(), name.c_str()) == 0; };
  if (is("dynamic")) return Scale{0};
  if (is("1") || is("B")) return Scale{1};
  for (const size_t size : {KiB, MiB, GiB}) {
    if (is(unit_name(size)) || is(std::string(unit_name(size), 1))) return Scale{size};
  }
  return raise(thread, JavaError::IllegalArgument, "Incorrect scale value: {}", text);
}

std::string Scale::with_fraction(size_t bytes) const {
  const size_t chosen = unit != 0 ? unit : largest_unit_in(bytes);
  if (chosen == 1) return fmt::format("{} bytes", bytes);
  return fmt::format("{:.2f} {}", static_cast<double>(bytes) / static_cast<double>(chosen), unit_name(chosen));
}

std::string Scale::whole(int64_t bytes) const {
  const auto chosen = static_cast<int64_t>(unit != 0 ? unit : KiB);
  return fmt::format("{}{}", (bytes + (bytes < 0 ? -chosen : chosen) / 2) / chosen, unit_name(chosen));
}

}  // namespace ijen::service
