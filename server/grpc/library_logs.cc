#include "server/grpc/library_logs.h"

#include <atomic>

#include "core/base/text.h"
#include "google/protobuf/stubs/logging.h"
#include "grpc/support/log.h"

namespace harmonium::rpc {
namespace {

std::atomic<const telemetry::Log*> destination = nullptr;

enum class Gravity : uint8_t { kRemark, kError, kFatal };

void Write(const char* library, Gravity gravity, std::string_view message) {
  constexpr size_t kLongest = 1000;
  const telemetry::Log* log = destination;
  if (log == nullptr) return;
  using telemetry::Log;
  const auto write = gravity == Gravity::kRemark  ? &Log::Info
                     : gravity == Gravity::kError ? &Log::Error
                                                  : &Log::LastWords;
  (log->*write)("library", {{"library", library}, {"message", Printable(message, kLongest)}});
}

}  // namespace

void CaptureLibraryLogs(const telemetry::Log* log) {
  destination = log;
  gpr_set_log_function([](gpr_log_func_args* entry) {
    // gRPC has no level for a line that it aborts after.
    const std::string_view message = entry->message;
    const bool fatal =
        message.starts_with("assertion failed") || message.starts_with("ASSERTION FAILED");
    Write("grpc",
          fatal                                       ? Gravity::kFatal
          : entry->severity == GPR_LOG_SEVERITY_ERROR ? Gravity::kError
                                                      : Gravity::kRemark,
          message);
  });
  namespace protobuf = google::protobuf;
  protobuf::SetLogHandler(
      [](protobuf::LogLevel level, const char*, int, const std::string& message) {
        // Its errors are about callers' malformed requests, which are refused like any other.
        Write("protobuf", level == protobuf::LOGLEVEL_FATAL ? Gravity::kFatal : Gravity::kRemark,
              message);
      });
}

}  // namespace harmonium::rpc
