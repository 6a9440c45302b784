#include "server/durable/model_cache.h"

namespace harmonium::durable {

std::shared_ptr<const completion::CompletionModel> ModelCache::Find(const Key& key) {
  const std::lock_guard lock(mutex_);
  const auto place = places_.find(key);
  if (place == places_.end()) return nullptr;
  entries_.splice(entries_.begin(), entries_, place->second);
  return entries_.front().model;
}

void ModelCache::Add(const Key& key, int64_t number,
                     std::shared_ptr<const completion::CompletionModel> model, uint64_t epoch) {
  const size_t bytes = model->bytes();
  const std::lock_guard lock(mutex_);
  if (epoch != epoch_ || bytes > most_bytes_) return;
  Drop(key);
  while (bytes_ + bytes > most_bytes_) Drop(entries_.back().key);
  entries_.push_front({key, number, bytes, std::move(model)});
  places_[key] = entries_.begin();
  bytes_ += bytes;
  ++additions_;
}

void ModelCache::Drop(const Key& key) {
  const auto node = places_.extract(key);
  if (node.empty()) return;
  bytes_ -= node.mapped()->bytes;
  entries_.erase(node.mapped());
}

void ModelCache::Forget(const Key& key) {
  const std::lock_guard lock(mutex_);
  ++epoch_;
  Drop(key);
}

uint64_t ModelCache::epoch() const {
  const std::lock_guard lock(mutex_);
  return epoch_;
}

std::vector<std::pair<ModelCache::Key, int64_t>> ModelCache::Numbers() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::pair<Key, int64_t>> numbers;
  numbers.reserve(entries_.size());
  for (const Entry& entry : entries_) numbers.emplace_back(entry.key, entry.number);
  return numbers;
}

size_t ModelCache::bytes() const {
  const std::lock_guard lock(mutex_);
  return bytes_;
}

}  // namespace harmonium::durable
