#include "core/base/tuning.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "core/base/status_macros.h"
#include "core/base/text.h"

namespace harmonium {
namespace {

struct Registry {
  Registry() {
    const char* given = std::getenv("HARMONIUM_TUNING");
    for (const absl::string_view entry :
         absl::StrSplit(given != nullptr ? given : "", ',', absl::SkipEmpty())) {
      overrides.insert(absl::StrSplit(entry, absl::MaxSplits('=', 1)));
    }
  }

  std::map<std::string, std::string> overrides;  // Each is struck off as it is used.
  std::vector<TunedValue> values;
};

// A function's own static is ready whichever file is initialised first.
Registry& TheRegistry() {
  static Registry registry;
  return registry;
}

}  // namespace

double Tune(TunedValue usual) noexcept {
  auto& [overrides, values] = TheRegistry();
  TunedValue& tuned = values.emplace_back(usual);
  if (overrides.empty()) return tuned.value;
  const auto found = overrides.find(absl::StrCat(usual.algorithm, ".", usual.name));
  double value = 0;
  if (found != overrides.end() && absl::SimpleAtod(found->second, &value) && std::isfinite(value)) {
    tuned.value = value;
    overrides.erase(found);
  }
  return tuned.value;
}

std::span<const TunedValue> TunedValues() { return TheRegistry().values; }

absl::Status CheckTuning() {
  const auto& unused = TheRegistry().overrides;
  if (unused.empty()) return absl::OkStatus();
  return Invalid("HARMONIUM_TUNING: ", Quoted(unused.begin()->first),
                 " is not a tuned value with a number; see harmoniumd --list-tuning");
}

}  // namespace harmonium
