#include <malloc.h>

#include <csignal>
#include <cstdlib>
#include <iostream>
#include <string>
#include <thread>

#include "absl/strings/numbers.h"
#include "absl/time/time.h"
#include "core/base/tuning.h"
#include "flags/flags.h"
#include "server/grpc/library_logs.h"
#include "server/grpc/server.h"

namespace harmonium {
namespace {

std::string DefaultStore() {
  const char* state = std::getenv("XDG_STATE_HOME");
  const char* home = std::getenv("HOME");
  // The XDG specification says to ignore a relative path.
  const std::string folder = state != nullptr && *state == '/'
                                 ? state
                                 : absl::StrCat(home != nullptr ? home : "", "/.local/state");
  return folder + "/harmonium/harmonium.db";
}

struct Flags {
  // What is left at zero follows --max-memory.
  rpc::Server::Options server = {
      .listen = "127.0.0.1:50051",
      .metrics_listen = "127.0.0.1:9464",
      .health_listen = "off",
      .pool = {.workers = service::AvailableResources().cores, .max_request_bytes = 0},
      .store = {.model_cache_bytes = 0},
      .max_job_memory = 0,
      .max_message_bytes = 0,
      .max_time = std::chrono::hours(24),
      .grace = Seconds(10)};
  telemetry::LogLevel log_level = telemetry::LogLevel::kInfo;
  std::string backup;
  bool list_tuning = false;
};

// A bare port would make the metrics server listen on every interface.
flags::Setter Address(std::string& address, bool may_be_off) {
  return [&address, may_be_off](const std::string& text) {
    const size_t colon = text.rfind(':');
    int port = -1;
    const bool valid = colon != std::string::npos && colon > 0 &&
                       absl::SimpleAtoi(text.substr(colon + 1), &port) && port >= 0 &&
                       port <= UINT16_MAX;
    if (!valid && (!may_be_off || text != "off"))
      return Invalid("expected HOST:PORT, such as 127.0.0.1:50051");
    address = text;
    return absl::OkStatus();
  };
}

// Adds flags that the environment can set too, and shows their defaults.
class Declarer {
 public:
  explicit Declarer(flags::Command command) : command_(command) {}

  void Text(const char* name, const char* type, std::string& value, const char* help) const {
    command_.Add(name, type, flags::Text(value), help).FromEnvironment();
  }

  void Listen(const char* name, std::string& value, bool may_be_off, const char* help) const {
    command_.Add(name, "HOST:PORT", Address(value, may_be_off), help)
        .FromEnvironment()
        .Usually(value);
  }

  template <typename Whole>
  void Count(const char* name, Whole& value, uint64_t least, uint64_t most,
             const char* help) const {
    const auto store = [&value](uint64_t count) { value = static_cast<Whole>(count); };
    command_.Add(name, "N", flags::Count(least, most, store), help)
        .FromEnvironment()
        .Usually(std::to_string(value));
  }

  void Size(const char* name, size_t& value, const char* help) const {
    command_.Add(name, "SIZE", flags::Size(value), help).FromEnvironment();
  }

  void Time(const char* name, Seconds& value, absl::Duration least, const char* help) const {
    const auto store = [&value](absl::Duration time) {
      value = Seconds(absl::ToDoubleSeconds(time));
    };
    command_.Add(name, "TIME", flags::Time(least, absl::Hours(1e6), store), help)
        .FromEnvironment()
        .Usually(absl::FormatDuration(absl::Seconds(value.count())));
  }

  // The words are in the order of the enum.
  template <typename Enum>
  void Choice(const char* name, Enum& value, const std::vector<std::string>& words,
              const char* help) const {
    const auto store = [&value](size_t place) { value = static_cast<Enum>(place); };
    command_.AddChoice(name, words, store, help)
        .FromEnvironment()
        .Usually(words[static_cast<size_t>(value)]);
  }

 private:
  flags::Command command_;
};

void Declare(flags::Command command, Flags& flags) {
  const Declarer add(command);
  const absl::Duration second = absl::Seconds(1);
  rpc::Server::Options& server = flags.server;
  add.Listen("--listen", server.listen, /*may_be_off=*/false, "For gRPC; port 0 picks a free one");
  add.Listen("--metrics-listen", server.metrics_listen, /*may_be_off=*/true,
             "For /metrics, or 'off'");
  add.Listen("--health-listen", server.health_listen, /*may_be_off=*/true,
             "For gRPC health without TLS");
  add.Count("--workers", server.pool.workers, 1, 4096, "Solving threads");
  add.Choice("--log-level", flags.log_level, {"info", "error", "off"}, "What to log");
  add.Time("--grace", server.grace, second, "The longest that a shutdown takes");
  command.AddSwitch("--list-tuning", flags.list_tuning,
                    "Print the searches' tuned numbers, and exit");

  command.StartGroup("Store");
  command
      .Add("--store", "TEXT", flags::Text(server.store.location),
           "A SQLite file, a postgresql:// URL, or 'off'")
      .FromEnvironment()
      .Usually(DefaultStore());
  add.Time("--keep-jobs", server.store.keep_jobs, second, "How long a job is kept after it ends");
  add.Time("--lease", server.store.dispatch.lease, second,
           "How long a silent replica keeps its jobs");
  add.Size("--model-cache-bytes", server.store.model_cache_bytes,
           "Stored models in memory; a tenth of --max-memory");
  command.Add("--backup", "FILE", flags::Text(flags.backup),
              "Copy the SQLite store, even while it is in use, and exit");

  command.StartGroup("Limits");
  add.Size("--max-memory", server.max_memory,
           "The estimates of all jobs; 70% of the container's memory");
  add.Size("--max-job-memory", server.max_job_memory,
           "The estimate of one problem; all of --max-memory");
  add.Size("--max-message-bytes", server.max_message_bytes,
           "One request; 257 MiB, or an eighth of --max-memory");
  add.Size("--max-queue-bytes", server.pool.max_request_bytes,
           "All requests not yet parsed; 1 GiB, or a quarter of --max-memory");
  add.Count("--max-queue", server.pool.max_queue, 0, 1'000'000,
            "Waiting calls, long and short counted apart");
  add.Count("--max-queued-jobs", server.store.max_queued, 1, INT64_MAX,
            "Waiting durable jobs, for each caller");
  add.Time("--max-time", server.max_time, absl::Milliseconds(1), "One job's time on a worker");

  command.StartGroup("Access");
  add.Text("--tls-cert", "FILE", server.access.tls.certificate,
           "The server's certificate chain, in PEM");
  add.Text("--tls-key", "FILE", server.access.tls.key, "Its key");
  add.Text("--tls-client-ca", "FILE", server.access.tls.client_authority,
           "The authority whose certificates name callers");
  add.Text("--tokens", "FILE", server.access.tokens,
           "A file with a caller's name and a bearer token on each line");
  command
      .AddSwitch("--allow-unauthenticated", server.access.allow_unauthenticated,
                 "Serve anyone, even beyond loopback")
      .FromEnvironment();
  command
      .AddSwitch("--allow-plain-tokens", server.access.allow_plain_tokens,
                 "Take tokens without TLS, even beyond loopback")
      .FromEnvironment();
  add.Choice("--trust-proxy", server.access.proxy, {"off", "address", "certificate"},
             "Believe a proxy about its caller's address, or its certificate too");
  command.OnParsed(CheckTuning);
}

int ListTuning() {
  std::vector<std::string> lines;
  for (const TunedValue& tuned : TunedValues()) {
    lines.push_back(
        absl::StrCat(tuned.algorithm, ".", tuned.name, "=", tuned.value,
                     tuned.source == TunedValue::Source::kOurs ? " ours\n" : " published\n"));
  }
  std::ranges::sort(lines);
  for (const std::string& line : lines) std::cout << line;
  return 0;
}

void FillDefaults(rpc::Server::Options& server) {
  const auto fill = [](size_t& value, size_t usual) { value = value == 0 ? usual : value; };
  fill(server.max_job_memory, server.max_memory);
  fill(server.max_message_bytes, std::min(size_t{257} << 20, server.max_memory / 8));
  fill(server.pool.max_request_bytes,
       std::max(server.max_message_bytes, std::min(size_t{1} << 30, server.max_memory / 4)));
  fill(server.store.model_cache_bytes, server.max_memory / 10);
  server.store.required = !server.store.location.empty();
  if (!server.store.required) server.store.location = DefaultStore();
  for (std::string* optional :
       {&server.metrics_listen, &server.health_listen, &server.store.location}) {
    if (*optional == "off") optional->clear();
  }
}

// By default, glibc keeps each thread's freed memory apart, in blocks of up to 32 MiB, and a run of
// jobs then holds several times what any one of them needs.
void LimitKeptMemory(uint32_t workers) {
  mallopt(M_ARENA_MAX, static_cast<int>(std::max(2U, workers)));
  mallopt(M_MMAP_THRESHOLD, 8 << 20);
  mallopt(M_TRIM_THRESHOLD, 32 << 20);
}

int BackUp(Flags flags) {
  FillDefaults(flags.server);
  const absl::Status status = store::BackUp(flags.server.store.location, flags.backup);
  if (!status.ok()) std::cerr << "harmoniumd: " << status.message() << "\n";
  return status.ok() ? 0 : 1;
}

int Serve(Flags flags) {
  LimitKeptMemory(flags.server.pool.workers);
  // Blocked before any thread starts, so that only sigwait sees them.
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on file sizes is then just a full disk.

  auto own_log = std::make_unique<telemetry::Log>(flags.log_level);
  const telemetry::Log& log = *own_log;
  rpc::CaptureLibraryLogs(&log);
  FillDefaults(flags.server);
  const auto server = rpc::Server::Start(flags.server, log);
  if (!server.ok()) {
    log.Error("start_failed", {{"error", std::string(server.status().message())}});
    rpc::CaptureLibraryLogs(nullptr);
    return 1;
  }
  log.Info("listening", {{"listen", flags.server.listen},
                         {"port", static_cast<double>((*server)->port())},
                         {"metrics_port", static_cast<double>((*server)->metrics_port())},
                         {"health_port", static_cast<double>((*server)->health_port())},
                         {"workers", static_cast<double>(flags.server.pool.workers)}});
  int signal = 0;
  sigwait(&signals, &signal);
  log.Info("stopping");
  // Only a database that hangs takes this long, and the jobs' leases then free them.
  std::thread([grace = flags.server.grace] {
    std::this_thread::sleep_for(0.95 * grace);
    std::_Exit(1);
  }).detach();
  (*server)->Shutdown();
  log.Info("stopped");
  rpc::CaptureLibraryLogs(nullptr);
  own_log = nullptr;
  // All is written. Taking down the metrics' HTTP server would only idle for up to 2 s.
  std::_Exit(0);
}

}  // namespace
}  // namespace harmonium

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only a bug throws here.
  harmonium::flags::Program program("harmoniumd", "The Harmonium solver service.");
  harmonium::Flags flags;
  harmonium::Declare(program.root(), flags);
  if (const std::optional<int> status = program.Parse(argc, argv)) return *status;
  if (flags.list_tuning) return harmonium::ListTuning();
  return flags.backup.empty() ? harmonium::Serve(flags) : harmonium::BackUp(flags);
}
