// The journal, as loading tells it of events.
#pragma once

#include "loading/journal.h"

namespace ijen {

LoadingJournal& journal_as_listener();

}  // namespace ijen
