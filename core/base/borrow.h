#pragma once

#include <functional>
#include <string_view>

namespace harmonium {

// Asks for memory beyond what the load was granted, before taking it, and says whether it may be
// had. `bytes` is all that the purpose now needs, on all threads. The purpose reads as a noun in a
// note or a refusal, such as "clause learning". Thread-safe.
using Borrow = std::function<bool(std::string_view purpose, double bytes)>;

inline bool BorrowFreely(std::string_view /*purpose*/, double /*bytes*/) { return true; }

}  // namespace harmonium
