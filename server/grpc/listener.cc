#include "server/grpc/listener.h"

#include <fcntl.h>
#include <linux/tcp.h>
#include <netdb.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <cstring>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "core/base/clock.h"

namespace harmonium::rpc {
namespace {

constexpr std::chrono::milliseconds kTick{10};

// Enough for the most watchers, each on a connection of its own. One takes some tens of kilobytes.
constexpr rlim_t kMostFiles = 32768;

void SetOption(int socket, int level, int name, int value) {
  setsockopt(socket, level, name, &value, sizeof(value));
}

// It lies at the same place in both families' addresses.
in_port_t& PortOf(sockaddr_storage& address) {
  return reinterpret_cast<sockaddr_in&>(address).sin_port;
}

std::string PeerText(const sockaddr_storage& address, socklen_t size) {
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  getnameinfo(reinterpret_cast<const sockaddr*>(&address), size, host.data(), host.size(),
              port.data(), port.size(), NI_NUMERICHOST | NI_NUMERICSERV);
  const absl::string_view text = host.data();
  if (text.find('.') == absl::string_view::npos)
    return absl::StrCat("ipv6:[", text, "]:", port.data());
  return absl::StrCat("ipv4:", absl::StripPrefix(text, "::ffff:"), ":", port.data());
}

// Returns the socket, or −1. A port of 0 becomes the one that was picked.
int Listen(const addrinfo& found, int& port) {
  const int socket = ::socket(found.ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (socket < 0) return -1;
  SetOption(socket, SOL_SOCKET, SO_REUSEADDR, 1);
  if (found.ai_family == AF_INET6) SetOption(socket, IPPROTO_IPV6, IPV6_V6ONLY, 0);
  sockaddr_storage address{};
  socklen_t size = found.ai_addrlen;
  std::memcpy(&address, found.ai_addr, size);
  if (port != 0) PortOf(address) = htons(port);
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (bind(socket, generic, size) == 0 && listen(socket, SOMAXCONN) == 0 &&
      getsockname(socket, generic, &size) == 0) {
    port = ntohs(PortOf(address));
    return socket;
  }
  const int error = errno;
  close(socket);
  errno = error;
  return -1;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Listener>> Listener::Bind(const std::string& address, int ceiling) {
  const size_t colon = address.rfind(':');
  const std::string host(absl::StripSuffix(absl::StripPrefix(address.substr(0, colon), "["), "]"));
  std::unique_ptr<Listener> listener(new Listener(ceiling));
  // As in gRPC, either wildcard means both families where the machine has them.
  const bool anywhere = host == "0.0.0.0" || host == "::";
  std::string why;
  for (const std::string& name :
       anywhere ? std::vector<std::string>{"::", "0.0.0.0"} : std::vector{host}) {
    const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    addrinfo* first = nullptr;
    if (const int code =
            getaddrinfo(name.c_str(), address.substr(colon + 1).c_str(), &hints, &first))
      why = gai_strerror(code);
    const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(first, freeaddrinfo);
    for (const addrinfo* found = first; found != nullptr; found = found->ai_next) {
      const int socket = Listen(*found, listener->port_);
      socket < 0 ? void(why = std::strerror(errno)) : listener->sockets_.push_back(socket);
    }
    if (!listener->sockets_.empty()) return listener;
  }
  return absl::UnavailableError(absl::StrCat("can't listen on ", address, ": ", why));
}

Listener::~Listener() {
  thread_ = {};
  for (const int socket : sockets_) close(socket);
}

void Listener::Start(Events events) {
  events_ = std::move(events);
  thread_ = std::jthread([this](const std::stop_token& stop) { Run(stop); });
}

void Listener::Run(const std::stop_token& stop) {
  std::vector<pollfd> sources;
  sources.reserve(sockets_.size());
  for (const int socket : sockets_) sources.push_back({.fd = socket, .events = POLLIN});
  bool full = false;
  for (Instant next_tick; !stop.stop_requested();) {
    poll(sources.data(), sources.size(), kTick.count());
    bool stuck = false;
    for (const pollfd& source : sources) stuck |= source.revents != 0 && !AcceptOne(source.fd);
    // The connection is still waiting, and poll would return at once.
    if (stuck) std::this_thread::sleep_for(kTick);
    if (Clock::Real().Now() < next_tick) continue;
    next_tick = Clock::Real().Now() + kTick / 2;
    if (std::exchange(full, !HasRoom()) != full && events_.on_fullness) events_.on_fullness(full);
    if (events_.on_tick) events_.on_tick();
  }
}

// Returns false if there was no descriptor or no memory even to turn it away.
bool Listener::AcceptOne(int listener) const {
  sockaddr_storage address{};
  socklen_t size = sizeof(address);
  const int connection =
      accept4(listener, reinterpret_cast<sockaddr*>(&address), &size, SOCK_NONBLOCK | SOCK_CLOEXEC);
  if (connection < 0)
    return errno != EMFILE && errno != ENFILE && errno != ENOBUFS && errno != ENOMEM;
  // A new descriptor is always the lowest that is free, so its number counts those in use.
  if (connection >= ceiling_) {
    close(connection);
    return true;
  }
  constexpr int kUnacknowledgedMs = 20'000;  // As gRPC sets it for the connections that it accepts.
  SetOption(connection, IPPROTO_TCP, TCP_NODELAY, 1);
  SetOption(connection, IPPROTO_TCP, TCP_USER_TIMEOUT, kUnacknowledgedMs);
  events_.on_connection(listener, connection, PeerText(address, size));
  return true;
}

bool Listener::HasRoom() const {
  const int lowest_free = fcntl(sockets_.front(), F_DUPFD_CLOEXEC, 0);
  if (lowest_free >= 0) close(lowest_free);
  return lowest_free >= 0 && lowest_free < ceiling_;
}

int RaiseFileLimit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = std::max(limit.rlim_cur, std::min(limit.rlim_max, kMostFiles));
  setrlimit(RLIMIT_NOFILE, &limit);
  getrlimit(RLIMIT_NOFILE, &limit);
  return static_cast<int>(std::min(limit.rlim_cur, kMostFiles));
}

}  // namespace harmonium::rpc
