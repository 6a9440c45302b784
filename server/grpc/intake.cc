#include "server/grpc/intake.h"

#include <fcntl.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace harmonium::rpc {
namespace {

// Uploads come on top of --max-memory, so they get a small share of it, or one whole message.
constexpr double kShareOfMemory = 0.15;

// HTTP/2's frames and TLS's records add under 1%, and other calls' headers a little more.
constexpr double kFraming = 1.02;

// A connection may always have this much on its way, so that no small request is turned away.
constexpr uint64_t kAllowance = 256 << 10;

constexpr uint64_t kHeaderBytes = 16 << 10;  // Of one call, at most.

// After an upload is cut short, what was already on the way still arrives.
constexpr Seconds kAftermath{1};

// Looking at so many takes about 0.1 ms, and more are looked at less often.
constexpr size_t kConnectionsPerReview = 100;

double MostFor(size_t messages, size_t max_message_bytes) {
  return kFraming * static_cast<double>(messages * max_message_bytes) + kAllowance;
}

size_t BudgetFor(size_t max_memory, size_t max_message_bytes) {
  return static_cast<size_t>(std::max(kShareOfMemory * max_memory, MostFor(1, max_message_bytes)));
}

ino_t InodeOf(int socket) {
  struct stat status{};
  return fstat(socket, &status) == 0 ? status.st_ino : 0;
}

// Through a descriptor of our own, which can't turn into another connection's meanwhile.
void HangUp(int socket, ino_t inode) {
  const int own = fcntl(socket, F_DUPFD_CLOEXEC, 0);
  if (own < 0) return;
  if (InodeOf(own) == inode) shutdown(own, SHUT_RDWR);
  close(own);
}

}  // namespace

Intake::Intake(size_t max_memory, size_t max_message_bytes)
    : max_message_bytes_(max_message_bytes),
      budget_(BudgetFor(max_memory, max_message_bytes), SIZE_MAX / 2) {}

void Intake::AddConnection(int socket, const std::string& peer) {
  const ino_t inode = InodeOf(socket);
  const std::lock_guard lock(mutex_);
  Connection& connection = connections_[socket];
  ForgetPeer(connection);
  connection = {.socket = socket, .peer = peer, .inode = inode};
  sockets_[peer] = socket;
  uploading_.erase(socket);
}

uint64_t Intake::Unexplained(Connection& connection, uint64_t more_explained) {
  tcp_info info{};
  socklen_t size = sizeof(info);
  getsockopt(connection.socket, IPPROTO_TCP, TCP_INFO, &info, &size);
  // A reader answers with window updates and pings, which are smaller than what it reads.
  more_explained += info.tcpi_bytes_acked - std::exchange(connection.sent, info.tcpi_bytes_acked);
  const uint64_t received = info.tcpi_bytes_received;
  const bool forgiven =
      connection.uploads.empty() && Clock::Real().Now() < connection.forgiven_until;
  connection.explained =
      forgiven ? received : std::min(received, connection.explained + more_explained);
  return received - connection.explained;
}

// Null for a call from within this process.
Intake::Connection* Intake::Find(const std::string& peer) {
  const auto found =
      sockets_.find(absl::StrReplaceAll(peer, {{"%5B", "["}, {"%5D", "]"}, {"%25", "%"}}));
  return found == sockets_.end() ? nullptr : &connections_.at(found->second);
}

void Intake::Begin(const std::string& peer, const std::string& caller, const void* upload,
                   Evict evict) {
  const std::lock_guard lock(mutex_);
  Connection* connection = Find(peer);
  if (connection == nullptr) return;
  if (uploading_.insert(connection->socket).second) {
    if (Clock::Real().Now() < connection->forgiven_until) Unexplained(*connection);
    connection->grant = budget_.NewGrant(caller);
  }
  connection->uploads.emplace(upload, std::move(evict));
}

absl::Status Intake::End(const std::string& peer, const void* upload, std::optional<size_t> bytes) {
  const std::lock_guard lock(mutex_);
  if (Connection* connection = Find(peer);
      connection != nullptr && connection->uploads.erase(upload) > 0) {
    if (!bytes) connection->forgiven_until = Clock::Real().Now() + kAftermath;
    Unexplained(*connection, static_cast<uint64_t>(kFraming * bytes.value_or(0)) + kHeaderBytes);
    connection->grant->Release();
    if (connection->uploads.empty()) uploading_.erase(connection->socket);
  }
  return bytes > max_message_bytes_ ? TooLarge() : absl::OkStatus();
}

absl::Status Intake::TooLarge() const {
  return absl::ResourceExhaustedError(absl::StrCat(
      "the request passes the limit of ", max_message_bytes_, " bytes (--max-message-bytes)"));
}

absl::Status Intake::Weigh(Connection& connection) {
  const uint64_t pending = Unexplained(connection);
  if (pending <= kAllowance) return absl::OkStatus();
  if (static_cast<double>(pending) > MostFor(connection.uploads.size(), max_message_bytes_))
    return TooLarge();
  if (connection.grant->revoked() || !connection.grant->GrowTo(static_cast<double>(pending)).ok())
    return jobs::Busy("too many large requests are arriving at once (--max-memory)");
  connection.grant->AllowRevoking(0);
  return absl::OkStatus();
}

void Intake::Review() {
  std::vector<std::pair<Evict, absl::Status>> evictions;
  {
    const std::lock_guard lock(mutex_);
    std::erase_if(uploading_, [&](int socket) {
      Connection& connection = connections_.at(socket);
      const absl::Status status = Weigh(connection);
      if (status.ok()) return false;
      // There is no telling which of a connection's uploads has the bytes.
      for (Evict& evict : connection.uploads | std::views::values)
        evictions.emplace_back(std::move(evict), status);
      connection.uploads.clear();
      connection.grant = nullptr;
      connection.forgiven_until = Clock::Real().Now() + kAftermath;
      Unexplained(connection);
      return true;
    });
    if (++reviews_ % (1 + connections_.size() / kConnectionsPerReview) == 0) ReviewIdle();
  }
  for (const auto& [evict, why] : evictions) evict(why);
}

void Intake::ReviewIdle() {
  uint64_t total = 0;
  std::erase_if(connections_, [&](auto& entry) {
    auto& [socket, connection] = entry;
    if (!connection.uploads.empty()) return false;
    if (InodeOf(socket) != connection.inode) {
      ForgetPeer(connection);
      return true;
    }
    const uint64_t stray = Unexplained(connection);
    const bool overfull = stray > kAllowance && total + stray > budget_.total() / 2;
    total += stray > kAllowance && !overfull ? stray : 0;
    // At the first look it may be a request whose call is just about to begin.
    if (std::exchange(connection.was_overfull, overfull) && overfull)
      HangUp(socket, connection.inode);
    return false;
  });
}

// The same peer may have connected again since.
void Intake::ForgetPeer(const Connection& connection) {
  const auto found = sockets_.find(connection.peer);
  if (found != sockets_.end() && found->second == connection.socket) sockets_.erase(found);
}

}  // namespace harmonium::rpc
