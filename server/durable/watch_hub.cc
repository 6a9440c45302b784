#include "server/durable/watch_hub.h"

#include <algorithm>
#include <utility>

#include "core/base/status_macros.h"
#include "server/durable/records.h"

namespace harmonium::durable {
namespace {

constexpr size_t kMostWatchers = 20'000;

// All watchers together get no more updates than this, however many they are.
constexpr double kUpdatesPerSecond = 1000;

absl::Status ShuttingDown() {
  return absl::UnavailableError("the server is shutting down; the job is safe, so watch it again");
}

}  // namespace

absl::StatusOr<WatchHub::Sighting> WatchHub::Look(store::Database& database,
                                                  const std::string& owner, const std::string& id,
                                                  const std::string& caller) {
  ASSIGN_OR_RETURN(store::JobRecord record, store::GetJob(database, owner, id));
  absl::StatusOr<Message> last = PackJob(database, record, *memory_.NewGrant(caller));
  return Sighting{std::move(record), std::move(last)};
}

void WatchHub::Add(const std::string& owner, const std::string& id,
                   const std::shared_ptr<Watcher>& watcher) {
  store_.Run<Sighting>(
      [=, this](store::Database& database) {
        return Look(database, owner, id, watcher->charged_to);
      },
      [=, this](absl::StatusOr<Sighting> seen) {
        if (seen.ok() && !seen->record.ended()) {
          if (closed_) seen = ShuttingDown();
          if (count_ >= kMostWatchers)
            seen = jobs::Busy(absl::StrCat("the server has ", kMostWatchers, " watchers"));
        }
        if (!seen.ok()) End(*watcher, seen.status());
        if (seen.ok() && seen->record.ended()) End(*watcher, seen->last);
        if (watcher->ended_) return;
        Topic& topic = topics_[id];
        topic.owner = owner;
        topic.watchers.push_back(watcher);
        ++count_;
        Receive(id, seen);
        if (watcher->ended_) return;  // And perhaps the topic with it.
        if (topic.sequence > watcher->seen && watcher->OnUpdate(topic.latest))
          watcher->seen = topic.sequence;
      });
}

void WatchHub::Remove(const std::string& id, const std::shared_ptr<Watcher>& watcher,
                      const absl::Status& why) {
  End(*watcher, why);
  DropEnded(id);
}

void WatchHub::End(Watcher& watcher, const absl::StatusOr<Message>& last) {
  if (!std::exchange(watcher.ended_, true)) watcher.OnLast(last);
}

void WatchHub::DropEnded(const std::string& id) {
  const auto topic = topics_.find(id);
  if (topic == topics_.end()) return;
  count_ -=
      std::erase_if(topic->second.watchers, [](const auto& watcher) { return watcher->ended_; });
  if (topic->second.watchers.empty()) topics_.erase(topic);
}

void WatchHub::Publish(const std::string& id, const v1::Progress& progress) {
  const auto found = topics_.find(id);
  if (found == topics_.end() || progress.sequence() <= found->second.sequence) return;
  Topic& topic = found->second;
  // Each slow watcher may hold another update, so one with a solution is sent only if there is
  // room.
  const jobs::SharedGrant grant =
      progress.has_solution() ? memory_.NewGrant(topic.watchers.front()->charged_to) : nullptr;
  if (grant != nullptr && !grant->GrowTo(static_cast<double>(progress.ByteSizeLong())).ok()) return;
  topic.sequence = progress.sequence();
  topic.latest = jobs::Wrap(progress.SerializeAsString(), grant.get());
  Deliver(topic);
}

void WatchHub::Deliver(Topic& topic) const {
  const Instant now = Clock::Real().Now();
  if (now < topic.next_delivery) return;
  topic.next_delivery = now + Seconds(static_cast<double>(count_) / kUpdatesPerSecond);
  for (const auto& watcher : topic.watchers) {
    if (watcher->seen < topic.sequence && watcher->OnUpdate(topic.latest))
      watcher->seen = topic.sequence;
  }
}

void WatchHub::Refresh(const std::string& id) {
  const auto found = topics_.find(id);
  if (found == topics_.end()) return;
  Topic& topic = found->second;
  topic.stale = std::exchange(topic.refreshing, true);
  if (topic.stale) return;
  topic.next_refresh =
      Clock::Real().Now() + Seconds(0.5 + static_cast<double>(topics_.size()) / 500);
  store_.Run<Sighting>([this, id, owner = topic.owner, caller = topic.watchers.front()->charged_to](
                           store::Database& database) { return Look(database, owner, id, caller); },
                       [this, id](const absl::StatusOr<Sighting>& seen) {
                         if (!topics_.contains(id)) return;
                         topics_[id].refreshing = false;
                         if (topics_[id].stale) Refresh(id);
                         Receive(id, seen);
                       });
}

void WatchHub::Receive(const std::string& id, const absl::StatusOr<Sighting>& seen) {
  if (v1::Progress progress; seen.ok() && progress.ParseFromString(seen->record.progress))
    Publish(id, progress);
  const absl::StatusOr<Message> last = seen.ok() ? seen->last : seen.status();
  // A watch outlasts an outage of the store, and a shortage of memory.
  const bool over = seen.ok() ? seen->record.ended() && !jobs::IsBusy(last.status())
                              : absl::IsNotFound(seen.status());
  const Instant now = Clock::Real().Now();
  bool any_ended = false;
  for (const auto& watcher : topics_[id].watchers) {
    if (!over && now < watcher->patience) continue;
    End(*watcher, last);
    any_ended = true;
  }
  if (any_ended) DropEnded(id);
}

void WatchHub::Tick() {
  for (auto& [id, topic] : topics_) {
    Deliver(topic);
    if (Clock::Real().Now() >= topic.next_refresh && !topic.refreshing) Refresh(id);
  }
}

void WatchHub::Close() {
  closed_ = true;
  for (const auto& [id, topic] : std::exchange(topics_, {})) {
    for (const auto& watcher : topic.watchers) End(*watcher, ShuttingDown());
  }
  count_ = 0;
}

}  // namespace harmonium::durable
