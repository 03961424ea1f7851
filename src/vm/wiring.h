// Every call from a room to one that comes after it goes through an interface that the earlier one declares. This file
// connects them all, apart from the Observer, which is there only once an agent is.
#pragma once

#include "heap/trace/client.h"

namespace ijen {

// Before anything else.
void connect_interfaces();
// For heap::initialize().
HeapClient& heap_client();

}  // namespace ijen
