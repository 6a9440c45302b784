#include "server/telemetry/log.h"

#include "google/protobuf/util/json_util.h"
#include "google/protobuf/wrappers.pb.h"
#include "spdlog/async.h"
#include "spdlog/sinks/stdout_sinks.h"

namespace harmonium::telemetry {
namespace {

std::string JsonString(std::string_view text) {
  google::protobuf::StringValue value;
  value.set_value(std::string(text));
  std::string json;
  return google::protobuf::util::MessageToJsonString(value, &json).ok() ? json : "null";
}

std::string Members(std::string_view event, std::initializer_list<Log::Field> fields) {
  std::string members = fmt::format(R"("event":"{}")", event);
  for (const auto& [name, value] : fields) {
    const double* number = std::get_if<double>(&value);
    members += fmt::format(R"(,"{}":{})", name,
                           number != nullptr ? fmt::format("{:.10g}", *number)
                                             : JsonString(std::get<std::string_view>(value)));
  }
  return members;
}

}  // namespace

struct Log::Sink {
  std::shared_ptr<spdlog::details::thread_pool> writer =
      std::make_shared<spdlog::details::thread_pool>(/*q_max_items=*/4096, /*threads_n=*/1);
  spdlog::sink_ptr output = std::make_shared<spdlog::sinks::stderr_sink_mt>();
  std::shared_ptr<spdlog::async_logger> logger = std::make_shared<spdlog::async_logger>(
      "harmonium", output, writer, spdlog::async_overflow_policy::overrun_oldest);
};

Log::Log(LogLevel level) : level_(level) {
  if (level == LogLevel::kOff) return;
  sink_ = std::make_unique<Sink>();
  sink_->logger->set_pattern(R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l",%v})",
                             spdlog::pattern_time_type::utc);
}

Log::~Log() = default;

void Log::Info(std::string_view event, std::initializer_list<Field> fields) const {
  if (level_ <= LogLevel::kInfo) sink_->logger->info(Members(event, fields));
}

void Log::Error(std::string_view event, std::initializer_list<Field> fields) const {
  if (level_ <= LogLevel::kError) sink_->logger->error(Members(event, fields));
}

void Log::LastWords(std::string_view event, std::initializer_list<Field> fields) const {
  if (level_ <= LogLevel::kError)
    spdlog::logger("harmonium", sink_->output).error(Members(event, fields));
}

}  // namespace harmonium::telemetry
