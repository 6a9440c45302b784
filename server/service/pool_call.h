#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "server/convert/options.h"
#include "server/jobs/task_job.h"
#include "server/service/call.h"

namespace harmonium::service {

// What all calls that bring a problem or a model to the pool do alike.
class PoolCall : public Call {
 public:
  using Call::Call;

 protected:
  // Without parsing the rest of the request. `name` gets its model's.
  template <typename Proto>
  auto ReadOptions(std::string* name = nullptr) -> decltype(convert::ToOptions(Proto())) {
    Proto given;
    RETURN_IF_ERROR(convert::PeekOptions(*request().Open(), given, name));
    return Prefixed("options.", convert::ToOptions(given));
  }

  absl::StatusOr<jobs::JobSpec> NewSpec(RunOptions options);
  absl::Status Submit(jobs::Pool& pool, std::shared_ptr<jobs::Job> job);
  absl::Status SubmitTask(std::shared_ptr<jobs::TaskJob::Handler> handler,
                          std::optional<Seconds> time_limit, size_t other_bytes = 0);

  void RefuseUnless(const absl::Status& status) {
    if (!status.ok()) Refuse(status);
  }

  // The error for a job that was stopped or refused.
  static absl::Status Interrupted(const absl::StatusOr<StopReason>& why);

 private:
  void Abandon() override;

  std::mutex mutex_;
  bool cancelled_ = false;
  jobs::Pool* pool_ = nullptr;
  std::weak_ptr<jobs::Job> job_;
};

}  // namespace harmonium::service
