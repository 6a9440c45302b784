#include "server/rpc/intake.h"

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

// Health and reflection take requests from anyone. All such connections together may send this
// much.
constexpr uint64_t kStrangersBytes = 8 << 20;
constexpr size_t kStrangersPerReview = 100;

double MostFor(size_t messages, size_t max_message_bytes) {
  return kFraming * static_cast<double>(messages * max_message_bytes) + kAllowance;
}

size_t BudgetFor(size_t max_memory, size_t max_message_bytes) {
  return static_cast<size_t>(std::max(kShareOfMemory * max_memory, MostFor(1, max_message_bytes)));
}

uint64_t BytesReceived(int socket) {
  tcp_info info{};
  socklen_t size = sizeof(info);
  getsockopt(socket, IPPROTO_TCP, TCP_INFO, &info, &size);
  return info.tcpi_bytes_received;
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
  if (const auto old = sockets_.find(connection.peer);
      old != sockets_.end() && old->second == socket)
    sockets_.erase(old);
  connection = {.socket = socket, .peer = peer, .inode = inode};
  sockets_[peer] = socket;
  uploading_.erase(socket);
  strangers_.insert(socket);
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
  strangers_.erase(connection->socket);
  if (uploading_.insert(connection->socket).second) {
    connection->accounted = BytesReceived(connection->socket);
    connection->grant = budget_.NewGrant(caller);
  }
  connection->uploads.emplace(upload, std::move(evict));
}

absl::Status Intake::End(const std::string& peer, const void* upload, size_t bytes) {
  const std::lock_guard lock(mutex_);
  if (Connection* connection = Find(peer);
      connection != nullptr && connection->uploads.erase(upload) > 0) {
    connection->accounted += bytes;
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
  const uint64_t received = BytesReceived(connection.socket);
  const uint64_t pending = received - std::min(received, connection.accounted);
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
      return true;
    });
    if (++reviews_ % (1 + strangers_.size() / kStrangersPerReview) == 0) ReviewStrangers();
  }
  for (const auto& [evict, why] : evictions) evict(why);
}

void Intake::ReviewStrangers() {
  std::erase_if(strangers_,
                [&](int socket) { return InodeOf(socket) != connections_.at(socket).inode; });
  uint64_t total = 0;
  for (const int socket : strangers_) {
    const uint64_t received = BytesReceived(socket);
    if (received <= kAllowance) continue;
    if (total + received <= kStrangersBytes) {
      total += received;
    } else {
      HangUp(socket, connections_.at(socket).inode);
    }
  }
}

}  // namespace harmonium::rpc
