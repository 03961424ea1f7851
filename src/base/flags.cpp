#include "base/flags.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include "base/hotspot_flags.h"
#include "base/log.h"

namespace ijen {

constinit Flags flags;

namespace {

constexpr FlagRange kAny = {0, UINT64_MAX};
constexpr FlagRange between(uint64_t min, uint64_t max) { return {min, max}; }

constexpr FlagInfo kFlags[] = {
#define FLAG(name, type, initial, range, help) {#name, help, FlagType::type, offsetof(Flags, name), range},
#include "base/flags.def"
#undef FLAG
};

// The storage behind the text flags. It is not freed at exit, when other threads may still read it.
char* flag_texts[std::size(kFlags)];

Flag id_of(const FlagInfo& flag) { return static_cast<Flag>(&flag - kFlags); }

template <class T>
T load(const Flags& values, const FlagInfo& flag) {
  return load_unaligned<T>(reinterpret_cast<const char*>(&values) + flag.offset);
}

template <class T>
void store(const FlagInfo& flag, T value) {
  store_unaligned(reinterpret_cast<char*>(&flags) + flag.offset, value);
  flags.mark_set(id_of(flag));
}

const FlagInfo* find_flag(std::string_view name) {
  for (const FlagInfo& flag : kFlags) {
    if (flag.name == name) return &flag;
  }
  return nullptr;
}

struct Setting {
  std::string_view text;  // Without the sign, as messages quote it.
  std::string_view name;
  std::optional<bool> sign;
  std::optional<std::string_view> value;
};

Setting split_setting(std::string_view text) {
  Setting setting;
  if (text.starts_with('+') || text.starts_with('-')) {
    setting.sign = text[0] == '+';
    text.remove_prefix(1);
  }
  setting.text = text;
  const size_t equals = text.find('=');
  setting.name = text.substr(0, equals);
  if (equals != std::string_view::npos) {
    setting.value = text.substr(equals + 1);
    if (setting.name.ends_with(':')) setting.name.remove_suffix(1);  // Name:=value is another spelling.
  }
  return setting;
}

// The options of Flight Recorder may also follow a colon, and a recording needs none.
std::optional<Setting> split_recorder_setting(std::string_view text) {
  const std::string_view name = text.substr(0, text.find_first_of(":="));
  if (name != "StartFlightRecording" && name != "FlightRecorderOptions") return std::nullopt;
  const std::string_view value = text.substr(std::min(name.size() + 1, text.size()));
  return Setting{text, name, std::nullopt,
                 value.empty() && name == "StartFlightRecording" ? "dumponexit=false" : value};
}

// The bits of the number, sign-extended, if it fits the type.
std::optional<uint64_t> parse_integer(std::string_view text, FlagType type) {
  const bool is_signed = type == FlagType::Int || type == FlagType::Intx;
  const bool is_narrow = type == FlagType::Int || type == FlagType::Uint;
  const bool negative = is_signed && text.starts_with('-');
  const std::optional<uint64_t> magnitude = parse_size(text.substr(negative ? 1 : 0));
  const uint64_t largest = (is_narrow ? UINT32_MAX : UINT64_MAX) >> (is_signed ? 1 : 0);
  if (!magnitude || *magnitude > largest + (negative ? 1 : 0)) return std::nullopt;
  return negative ? 0 - *magnitude : *magnitude;
}

FlagError improper(const Setting& setting, const std::string& reason = "") {
  return {false, fmt::format("{}Improperly specified VM option '{}'", reason, setting.text)};
}

std::optional<FlagError> check_form(const Setting& setting, FlagType type) {
  if (type == FlagType::Bool) {
    if (!setting.sign) return FlagError{false, fmt::format("Missing +/- setting for VM option '{}'", setting.text)};
    if (setting.value) return improper(setting);
    return std::nullopt;
  }
  if (setting.sign) return FlagError{false, fmt::format("Unexpected +/- setting in VM option '{}'", setting.text)};
  if (!setting.value) return improper(setting);
  if (type == FlagType::Text || type == FlagType::Lines) return std::nullopt;
  const bool is_number = type == FlagType::Double ? parse_double(*setting.value).has_value()
                                                  : parse_integer(*setting.value, type).has_value();
  if (!is_number) return improper(setting);
  return std::nullopt;
}

std::optional<FlagError> assign_integer(const FlagInfo& flag, const Setting& setting) {
  const uint64_t bits = *parse_integer(*setting.value, flag.type);
  // No signed flag's range reaches INT64_MAX + 1, so negative numbers are outside it too.
  if (bits < flag.range.min || bits > flag.range.max) {
    const std::string value = setting.value->starts_with('-') ? fmt::format("{}", static_cast<int64_t>(bits))  //
                                                              : fmt::format("{}", bits);
    return improper(setting, fmt::format("{} {}={} is outside the allowed range [ {} ... {} ]\n",
                                         flag_type_name(flag.type), flag.name, value, flag.range.min, flag.range.max));
  }
  if (flag.type == FlagType::Int || flag.type == FlagType::Uint) {
    store(flag, static_cast<uint32_t>(bits));
  } else {
    store(flag, bits);
  }
  return std::nullopt;
}

std::optional<FlagError> assign_double(const FlagInfo& flag, const Setting& setting) {
  const double value = *parse_double(*setting.value);
  const auto min = static_cast<double>(flag.range.min);
  const auto max = static_cast<double>(flag.range.max);
  if (value < min || value > max) {
    return improper(setting, fmt::format("double {}={:f} is outside the allowed range [ {:f} ... {:f} ]\n", flag.name,
                                         value, min, max));
  }
  store(flag, value);
  return std::nullopt;
}

void assign_text(const FlagInfo& flag, std::string_view value) {
  const char* earlier = load<const char*>(flags, flag);
  const std::string text =
      flag.type == FlagType::Lines && earlier ? fmt::format("{}\n{}", earlier, value) : std::string(value);
  char*& storage = flag_texts[&flag - kFlags];
  std::free(storage);
  storage = text.empty() ? nullptr : strdup(text.c_str());
  store<const char*>(flag, storage);
}

std::optional<FlagError> assign(const FlagInfo& flag, const Setting& setting) {
  if (auto error = check_form(setting, flag.type)) return error;
  switch (flag.type) {
    case FlagType::Bool: store(flag, *setting.sign); return std::nullopt;
    case FlagType::Text:
    case FlagType::Lines: assign_text(flag, *setting.value); return std::nullopt;
    case FlagType::Double: return assign_double(flag, setting);
    default: return assign_integer(flag, setting);
  }
}

// MaxRAMFraction=4 is an older way to say MaxRAMPercentage=25, and so for Min and Initial.
const FlagInfo* find_percentage_for(std::string_view name) {
  constexpr std::string_view kSuffix = "Fraction";
  if (name == "DefaultMaxRAMFraction") name = "MaxRAMFraction";
  if (!name.ends_with(kSuffix)) return nullptr;
  return find_flag(fmt::format("{}Percentage", name.substr(0, name.size() - kSuffix.size())));
}

std::optional<FlagError> assign_fraction(const FlagInfo& percentage, const Setting& setting) {
  if (auto error = check_form(setting, FlagType::Uintx)) return error;
  const uint64_t divisor = *parse_size(*setting.value);
  if (divisor == 0) return improper(setting);
  store(percentage, 100.0 / static_cast<double>(divisor));
  return std::nullopt;
}

bool asks_for_missing_feature(const HotSpotFlag& flag, const Setting& setting) {
  const bool on =
      setting.sign ? *setting.sign : !setting.value->empty() && setting.value != "0" && setting.value != "off";
  return flag.support == (on ? FlagSupport::LacksOn : FlagSupport::LacksOff);
}

}  // namespace

std::span<const FlagInfo> flag_table() { return kFlags; }

const char* flag_type_name(FlagType type) {
  static constexpr char kNames[][10] = {"bool",     "int",    "intx",   "uint",  "uintx",
                                        "uint64_t", "size_t", "double", "ccstr", "ccstrlist"};
  return kNames[static_cast<size_t>(type)];
}

std::string flag_value_text(const Flags& values, const FlagInfo& flag) {
  switch (flag.type) {
    case FlagType::Bool: return load<bool>(values, flag) ? "true" : "false";
    case FlagType::Int: return fmt::format("{}", load<int>(values, flag));
    case FlagType::Intx: return fmt::format("{}", load<int64_t>(values, flag));
    case FlagType::Uint: return fmt::format("{}", load<unsigned>(values, flag));
    case FlagType::Double: return fmt::format("{:f}", load<double>(values, flag));
    case FlagType::Text:
    case FlagType::Lines: {
      const char* text = load<const char*>(values, flag);
      return text ? text : "";
    }
    default: return fmt::format("{}", load<uint64_t>(values, flag));
  }
}

std::optional<FlagError> set_flag(std::string_view text) {
  const Setting setting = split_recorder_setting(text).value_or(split_setting(text));
  if (const FlagInfo* flag = find_flag(setting.name)) return assign(*flag, setting);
  if (const FlagInfo* percentage = find_percentage_for(setting.name)) return assign_fraction(*percentage, setting);
  const HotSpotFlag* flag = find_hotspot_flag(setting.name);
  if (!flag) return FlagError{true, fmt::format("Unrecognized VM option '{}'", setting.text)};
  if (auto error = check_form(setting, flag->type)) return error;
  if (asks_for_missing_feature(*flag, setting)) warn("Ignoring option -XX:{}; Ijen does not support it", text);
  return std::nullopt;
}

std::optional<uint64_t> parse_size(std::string_view text) {
  const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
  if (is_hex) text.remove_prefix(2);
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, is_hex ? 16 : 10);
  if (error != std::errc()) return std::nullopt;
  text.remove_prefix(end - text.data());
  if (text.empty()) return number;
  const size_t unit = std::string_view("kKmMgGtT").find(text[0]);
  if (text.size() > 1 || unit == std::string_view::npos) return std::nullopt;
  const size_t shift = 10 * (unit / 2 + 1);
  if (number > UINT64_MAX >> shift) return std::nullopt;
  return number << shift;
}

// By hand, since strtod follows the locale of a program that embeds the VM.
std::optional<double> parse_double(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative) text.remove_prefix(1);
  double digits = 0;
  double scale = 1;
  bool after_point = false;
  for (const char c : text) {
    if (c == '.' && !after_point) {
      after_point = true;
    } else if (c >= '0' && c <= '9') {
      digits = digits * 10 + (c - '0');
      if (after_point) scale *= 10;
    } else {
      return std::nullopt;
    }
  }
  const double value = digits / scale;
  if (text.empty() || text == "." || !std::isfinite(value)) return std::nullopt;
  return negative ? -value : value;
}

}  // namespace ijen
