// Optimized code as an entry of the run cache: the findings that it rests on, and then the code with numbers in place
// of its classes, methods and objects.
//
// The code may hold the work and the literals of any class that it has inlined. So it is sealed once more, with the
// numbers that it has folded, under the files of all the classes that the findings name.
#pragma once

#include <string>

#include "base/records.h"
#include "code/relocation.h"
#include "optimizer/broker/broker.h"
#include "optimizer/builder/request.h"
#include "tiering/cached/findings.h"

namespace ijen {

// Of code that is not in use yet. `table` has the broker's numbers of its objects. False if it names something that
// another run could not find, or may hold a secret.
bool write_portable_code(RecordWriter& out, const Code& code, const Broker& broker, std::span<const int> table,
                         std::span<const Relocation> relocations);

// Puts the code to use if all its findings hold. It loads and initializes no class.
CodeLoading load_portable_code(Thread& thread, const OptimizeRequest& request, std::span<const uint8_t> entry);

}  // namespace ijen
