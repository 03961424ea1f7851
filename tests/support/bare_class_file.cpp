#include "support/bare_class_file.h"

#include "support/parsed_class.h"

namespace ijen {

OwnedClassFile bare_class_file(std::string_view name, const std::vector<BareMember>& members) {
  ClassBuilder builder(name);
  for (const BareMember& member : members) {
    if (member.descriptor.starts_with('(')) {
      builder.add_method({static_cast<uint16_t>(member.flags | acc::kNative), member.name, member.descriptor});
    } else {
      builder.add_field({member.flags, member.name, member.descriptor});
    }
  }
  return parsed_class(builder);
}

}  // namespace ijen
