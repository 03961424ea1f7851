#include "compiler/compile_commands.h"

#include <algorithm>
#include <vector>

#include "base/flags.h"
#include "object/known.h"

namespace ijen {
namespace {

struct Command {
  std::string verb;
  std::string holder;  // With slashes.
  std::string name;
  std::string descriptor;  // Its start.
};

// "verb,p.Class::name", "verb,p/Class.name" or "verb p/Class name", each perhaps followed by a descriptor.
Command parse(std::string line) {
  Command command;
  std::replace(line.begin(), line.end(), ',', ' ');
  if (const size_t parenthesis = line.find('('); parenthesis != std::string::npos) {
    command.descriptor = line.substr(parenthesis);
    line.resize(parenthesis);
  }
  line.erase(line.find_last_not_of(' ') + 1);
  const size_t verb_end = std::min(line.find(' '), line.size());
  command.verb = line.substr(0, verb_end);
  std::transform(command.verb.begin(), command.verb.end(), command.verb.begin(),
                 [](unsigned char letter) { return std::tolower(letter); });
  line.erase(0, line.find_first_not_of(' ', verb_end));
  const size_t name_start = line.find_last_of(":. ") + 1;
  command.name = line.substr(name_start);
  command.holder = line.substr(0, line.substr(0, name_start).find_last_not_of(":. ") + 1);
  std::replace(command.holder.begin(), command.holder.end(), '.', '/');
  return command;
}

const std::vector<Command>& commands() {
  static const auto* const all = [] {
    auto* parsed = new std::vector<Command>;
    for (std::string_view rest = flags.CompileCommand; !rest.empty();) {
      const size_t end = std::min(rest.find('\n'), rest.size());
      parsed->push_back(parse(std::string(rest.substr(0, end))));
      rest.remove_prefix(std::min(end + 1, rest.size()));
    }
    return parsed;
  }();
  return *all;
}

bool matches(std::string_view pattern, std::string_view text) {
  const bool is_open_before = pattern.starts_with('*');
  if (is_open_before) pattern.remove_prefix(1);
  if (!pattern.ends_with('*')) return is_open_before ? text.ends_with(pattern) : text == pattern;
  pattern.remove_suffix(1);
  return is_open_before ? text.find(pattern) != std::string_view::npos : text.starts_with(pattern);
}

bool is_commanded(std::string_view verb, const Method& method) {
  return flags.CompileCommand != nullptr &&
         std::any_of(commands().begin(), commands().end(), [&](const Command& command) {
           return command.verb == verb && matches(command.holder, method.holder->name.text()) &&
                  matches(command.name, method.name().text()) &&
                  method.descriptor().text().starts_with(command.descriptor);
         });
}

}  // namespace

bool is_excluded_from_compiling(const Method& method) {
  return method.has_mark(Method::kWatched) || is_commanded("exclude", method);
}

bool may_be_optimized(const Method& method) {
  // A walk for the access context reads this method's arguments from its frame.
  return method.holder != loaded_class(KnownClass::AccessController) || method.name() != "executePrivileged";
}

bool may_be_inlined(const Method& method) {
  return may_be_optimized(method) && !is_commanded("dontinline", method) && !is_excluded_from_compiling(method);
}

}  // namespace ijen
