#include <malloc.h>

#include <csignal>
#include <cstdlib>
#include <iostream>
#include <map>
#include <string>
#include <thread>

#include "CLI/CLI.hpp"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/time/time.h"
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
      .pool = {.workers = rpc::AvailableResources().cores, .max_request_bytes = 0},
      .store = {.model_cache_bytes = 0},
      .max_job_memory = 0,
      .max_message_bytes = 0,
      .max_time = std::chrono::hours(24),
      .grace = Seconds(10)};
  std::string log_level = "info";
  std::string backup;
};

const std::map<std::string, telemetry::LogLevel>& LogLevels() {
  using enum telemetry::LogLevel;
  static const std::map<std::string, telemetry::LogLevel> kLevels = {
      {"info", kInfo}, {"error", kError}, {"off", kOff}};
  return kLevels;
}

// A bare port would make the metrics server listen on every interface.
std::string CheckAddress(const std::string& address) {
  const size_t colon = address.rfind(':');
  int port = -1;
  const bool valid = colon != std::string::npos && colon > 0 &&
                     absl::SimpleAtoi(address.substr(colon + 1), &port) && port >= 0 &&
                     port < 65536;
  return valid ? "" : "expected HOST:PORT, such as 127.0.0.1:50051";
}

void Declare(CLI::App& app, Flags& flags) {
  const auto named = [](CLI::Option* option) {
    return option->envname("HARMONIUM_" + absl::AsciiStrToUpper(absl::StrReplaceAll(
                                              option->get_single_name(), {{"-", "_"}})));
  };
  const auto add = [&](const char* flag, auto& value, const char* help) {
    return named(app.add_option(flag, value, help))->capture_default_str();
  };
  const auto add_size = [&](const char* flag, size_t& value, const char* help) {
    named(app.add_option(flag, value, help))
        ->transform(CLI::AsSizeValue(/*kb_is_1000=*/true))
        ->type_name("SIZE");
  };
  const auto add_time = [&](const std::string& flag, Seconds& value, double least,
                            const char* help) {
    const auto set = [=, &value](const std::string& text) {
      absl::Duration time;
      if ((!absl::ParseDuration(text, &time) && !absl::ParseDuration(text + "s", &time)) ||
          time < absl::Seconds(least) || time > absl::Hours(1e6)) {
        throw CLI::ValidationError(
            flag, absl::StrCat("expected a time of at least ", least, "s, such as 30s or 12h"));
      }
      value = Seconds(absl::ToDoubleSeconds(time));
    };
    named(app.add_option_function<std::string>(flag, set, help))
        ->type_name("TIME")
        ->default_str(absl::FormatDuration(absl::Seconds(value.count())));
  };
  const auto address_or_off = [](const std::string& value) {
    return value == "off" ? "" : CheckAddress(value);
  };
  rpc::Server::Options& server = flags.server;
  add("--listen", server.listen, "HOST:PORT for gRPC; port 0 picks a free one")
      ->check(CheckAddress);
  add("--metrics-listen", server.metrics_listen, "HOST:PORT for /metrics, or 'off'")
      ->check(address_or_off);
  add("--health-listen", server.health_listen, "HOST:PORT for gRPC health without TLS")
      ->check(address_or_off);
  add("--workers", server.pool.workers, "Solving threads")->check(CLI::Range(1, 4096));
  add("--log-level", flags.log_level, "What to log")->check(CLI::IsMember(LogLevels()));
  add_time("--grace", server.grace, 1, "The longest that a shutdown takes");

  app.option_defaults()->group("Store");
  add("--store", server.store.location, "A SQLite file, a postgresql:// URL, or 'off'")
      ->default_str(DefaultStore());
  add_time("--keep-jobs", server.store.keep_jobs, 1, "How long a job is kept after it ends");
  add_time("--lease", server.store.dispatch.lease, 1, "How long a silent replica keeps its jobs");
  add_size("--model-cache-bytes", server.store.model_cache_bytes,
           "Stored models in memory; a tenth of --max-memory");

  app.add_option("--backup", flags.backup,
                 "Copy the SQLite store, even while it is in use, and exit")
      ->type_name("FILE");

  app.option_defaults()->group("Limits");
  add_size("--max-memory", server.max_memory,
           "The estimates of all jobs; 70% of the container's memory");
  add_size("--max-job-memory", server.max_job_memory,
           "The estimate of one problem; all of --max-memory");
  add_size("--max-message-bytes", server.max_message_bytes,
           "One request; 257 MiB, or an eighth of --max-memory");
  add_size("--max-queue-bytes", server.pool.max_request_bytes,
           "All requests not yet parsed; 1 GiB, or a quarter of --max-memory");
  add("--max-queue", server.pool.max_queue, "Waiting calls, long and short counted apart")
      ->check(CLI::Range(0, 1'000'000));
  add("--max-queued-jobs", server.store.max_queued, "Waiting durable jobs, for each caller")
      ->check(CLI::PositiveNumber);
  add_time("--max-time", server.max_time, 0.001, "One job's time on a worker");

  app.option_defaults()->group("Access");
  add("--tls-cert", server.access.tls.certificate, "The server's certificate chain, in PEM");
  add("--tls-key", server.access.tls.key, "Its key");
  add("--tls-client-ca", server.access.tls.client_authority,
      "The authority whose certificates name callers");
  add("--tokens", server.access.tokens,
      "A file with a caller's name and a bearer token on each line");
  named(app.add_flag("--allow-unauthenticated", server.access.allow_unauthenticated,
                     "Serve anyone, even beyond loopback"));
  named(app.add_flag("--allow-plain-tokens", server.access.allow_plain_tokens,
                     "Take tokens without TLS, even beyond loopback"));
  using enum rpc::ProxyTrust;
  const std::map<std::string, rpc::ProxyTrust> trusts = {
      {"off", kNothing}, {"address", kAddress}, {"certificate", kCertificate}};
  named(app.add_option_function<std::string>(
            "--trust-proxy",
            [&server, trusts](const std::string& word) { server.access.proxy = trusts.at(word); },
            "Believe a proxy about its caller's address, or its certificate too"))
      ->check(CLI::IsMember(trusts));
}

// CLI11 2.4 passes over a variable whose value fails its option's check.
void RefuseInvalidVariables(CLI::App& app) {
  for (CLI::Option* option : app.get_options()) {
    const char* value = std::getenv(option->get_envname().c_str());
    if (value == nullptr || *value == 0 || option->count() > 0) continue;
    option->add_result(value);
    option->run_callback();
  }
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

  auto own_log = std::make_unique<telemetry::Log>(LogLevels().at(flags.log_level));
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
  CLI::App app("The Harmonium solver service.", "harmoniumd");
  app.set_version_flag("--version", HARMONIUM_VERSION);
  harmonium::Flags flags;
  harmonium::Declare(app, flags);
  try {
    app.parse(argc, argv);
    harmonium::RefuseInvalidVariables(app);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  return flags.backup.empty() ? harmonium::Serve(flags) : harmonium::BackUp(flags);
}
