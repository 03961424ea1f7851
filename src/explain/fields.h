// A record lists its fields once, with these, for writing and for reading.
#pragma once

#define IJEN_FIELD(name) visit(#name, self.name)
#define IJEN_FIELDS(...) \
  static void fields(auto& self, auto&& visit) { __VA_ARGS__; }
