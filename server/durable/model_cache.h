#pragma once

#include <atomic>
#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "core/completion/model/model.h"

namespace harmonium::durable {

// Stored models in memory. The one that was used longest ago makes room. Thread-safe.
class ModelCache {
 public:
  using Key = std::pair<std::string, std::string>;  // The owner and the name.

  explicit ModelCache(size_t most_bytes) : most_bytes_(most_bytes) {}

  std::shared_ptr<const completion::CompletionModel> Find(const Key& key);

  // `epoch` is from before the model was read. If any has been deleted since, it may be this one,
  // which is then not kept.
  void Add(const Key& key, int64_t number, std::shared_ptr<const completion::CompletionModel> model,
           uint64_t epoch);
  void Forget(const Key& key);
  uint64_t epoch() const;
  uint64_t additions() const { return additions_; }

  std::vector<std::pair<Key, int64_t>> Numbers() const;
  size_t bytes() const;

 private:
  struct Entry {
    Key key;
    int64_t number;
    size_t bytes;
    std::shared_ptr<const completion::CompletionModel> model;
  };

  void Drop(const Key& key);

  const size_t most_bytes_;
  mutable std::mutex mutex_;
  std::list<Entry> entries_;  // The latest used first.
  std::map<Key, std::list<Entry>::iterator> places_;
  size_t bytes_ = 0;
  uint64_t epoch_ = 0;
  std::atomic<uint64_t> additions_ = 0;
};

}  // namespace harmonium::durable
