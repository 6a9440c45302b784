#include "core/completion/network/network.h"

#include <utility>

namespace harmonium::completion {

std::span<double> Network::Add(Scope scope) {
  size_t size = 1;
  for (const uint32_t variable : scope) size *= sizes[variable];
  factors.push_back({std::move(scope), entries.size(), size});
  entries.resize(entries.size() + size);
  return std::span(entries).last(size);
}

std::vector<uint32_t> Network::ValueStarts() const {
  std::vector<uint32_t> starts = {0};
  for (const uint32_t size : sizes) starts.push_back(starts.back() + size);
  return starts;
}

}  // namespace harmonium::completion
