#include "code/shared_code.h"

#include "base/imaged.h"

namespace ijen {

IMAGED SharedEntries shared_entries;

}  // namespace ijen
