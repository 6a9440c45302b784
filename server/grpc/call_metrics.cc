#include "server/grpc/call_metrics.h"

#include <string>

#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "core/base/clock.h"
#include "google/protobuf/descriptor.h"

namespace harmonium::rpc {
namespace {

namespace experimental = grpc::experimental;

// A caller can ask for any path, so only methods that exist become label values.
std::string MethodLabel(const char* path) {
  const auto* method = google::protobuf::DescriptorPool::generated_pool()->FindMethodByName(
      absl::StrReplaceAll(absl::StripPrefix(path != nullptr ? path : "", "/"), {{"/", "."}}));
  return method != nullptr ? std::string(method->name()) : "unknown";
}

class CallTimer final : public experimental::Interceptor {
 public:
  CallTimer(telemetry::Metrics& metrics, const char* path)
      : metrics_(metrics), method_(MethodLabel(path)) {}

  ~CallTimer() override {
    metrics_.CountCall(method_, absl::StatusCodeToString(code_),
                       (Clock::Real().Now() - start_).count());
  }

  void Intercept(experimental::InterceptorBatchMethods* batch) override {
    if (batch->QueryInterceptionHookPoint(experimental::InterceptionHookPoints::PRE_SEND_STATUS)) {
      code_ = static_cast<absl::StatusCode>(batch->GetSendStatus().error_code());
    }
    batch->Proceed();
  }

 private:
  telemetry::Metrics& metrics_;
  std::string method_;
  Instant start_ = Clock::Real().Now();
  absl::StatusCode code_ = absl::StatusCode::kCancelled;
};

class CallMetrics final : public experimental::ServerInterceptorFactoryInterface {
 public:
  explicit CallMetrics(telemetry::Metrics& metrics) : metrics_(metrics) {}

  experimental::Interceptor* CreateServerInterceptor(experimental::ServerRpcInfo* info) override {
    return new CallTimer(metrics_, info->method());
  }

 private:
  telemetry::Metrics& metrics_;
};

}  // namespace

std::unique_ptr<experimental::ServerInterceptorFactoryInterface> NewCallMetrics(
    telemetry::Metrics& metrics) {
  return std::make_unique<CallMetrics>(metrics);
}

}  // namespace harmonium::rpc
