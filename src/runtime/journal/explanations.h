// Saying on stderr why an error came about, unless -XX:-ExplainErrors is given.
#pragma once

#include <string>

#include "thread/handle.h"

namespace ijen {

namespace explain {
struct Fault;
}

// After the usual text. It explains the first in the chain of causes that it can, and each fault only once.
void explain_uncaught(Thread& thread, Handle<> throwable);

// For a fault that needs no look into jars.
std::string plain_explanation(const explain::Fault& fault);

}  // namespace ijen
