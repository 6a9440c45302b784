// The calls that only read or write the store.

#include <string>
#include <utility>

#include "server/durable/records.h"
#include "server/service/methods.h"

namespace harmonium::service {
namespace {

using store::Database;
using Answer = absl::StatusOr<jobs::SharedParcel>;

jobs::SharedParcel Packed(const google::protobuf::Message& message) {
  return jobs::Wrap(message.SerializeAsString());
}

template <typename Request>
class StoreCall final : public Call {
 public:
  using Call::Call;

 private:
  absl::Status Begin() override {
    RETURN_IF_ERROR(ParseStoreRequest(parsed_));
    backend().job_store->template Run<jobs::SharedParcel>(
        [this](Database& database) { return Serve(database, parsed_); },
        [self = Shared(this)](const Answer& answer) {
          self->Afterwards(self->parsed_);
          answer.ok() ? self->Reply(*answer) : self->Fail(answer.status());
        });
    return absl::OkStatus();
  }

  Answer Serve(Database& database, const v1::GetJobRequest& asked) {
    ASSIGN_OR_RETURN(const store::JobRecord record, store::GetJob(database, owner(), asked.id()));
    return durable::PackJob(database, record, *backend().memory.NewGrant(caller()));
  }

  Answer Serve(Database& database, const v1::ListJobsRequest& asked) {
    ASSIGN_OR_RETURN(const store::JobFilter filter, durable::ToFilter(asked));
    return Granted(durable::ToPage(store::ListJobs(database, owner(), filter), filter));
  }

  Answer Serve(Database& database, const v1::DeleteJobRequest& asked) {
    RETURN_IF_ERROR(store::DeleteJob(database, owner(), asked.id()));
    return Packed(v1::DeleteJobResponse());
  }

  Answer Serve(Database& database, const v1::GetModelRequest& asked) {
    RETURN_IF_ERROR(durable::CheckModelName("name", asked.name()));
    ASSIGN_OR_RETURN(const store::ModelRecord record,
                     store::GetModel(database, owner(), asked.name(), /*with_content=*/false));
    return Granted(durable::ToProto(record));
  }

  Answer Serve(Database& database, const v1::ListModelsRequest& asked) {
    ASSIGN_OR_RETURN(const int64_t size, durable::PageSize(asked.page_size()));
    if (!asked.page_token().empty())
      RETURN_IF_ERROR(durable::CheckModelName("page_token", asked.page_token()));
    v1::ListModelsResponse page;
    for (const store::ModelRecord& record :
         store::ListModels(database, owner(), asked.page_token(), size + 1)) {
      if (page.models_size() == size) {
        page.set_next_page_token(page.models().rbegin()->name());
      } else {
        (*page.add_models() = durable::ToProto(record)).mutable_summary()->clear_columns();
      }
    }
    return Granted(page);
  }

  Answer Serve(Database& database, const v1::DeleteModelRequest& asked) {
    RETURN_IF_ERROR(durable::CheckModelName("name", asked.name()));
    RETURN_IF_ERROR(store::DeleteModel(database, owner(), asked.name()));
    return Packed(v1::DeleteModelResponse());
  }

  void Afterwards(const google::protobuf::Message& /*asked*/) {}
  void Afterwards(const v1::DeleteModelRequest& asked) {
    backend().job_store->models().Forget({owner(), asked.name()});
  }

  // A page can take megabytes, and many can be left unread. Short ones are served even while the
  // memory is full, since an operator needs them most then.
  Answer Granted(const google::protobuf::Message& message) {
    constexpr size_t kShort = 64 << 10;
    const size_t size = message.ByteSizeLong();
    if (size <= kShort) return Packed(message);
    const jobs::SharedGrant grant = backend().memory.NewGrant(caller());
    RETURN_IF_ERROR(grant->GrowTo(static_cast<double>(size)));
    return jobs::Wrap(message.SerializeAsString(), grant.get());
  }

  Request parsed_;
};

}  // namespace

std::shared_ptr<Call> GetJob(Call::Opening opening) {
  return std::make_shared<StoreCall<v1::GetJobRequest>>(std::move(opening));
}

std::shared_ptr<Call> ListJobs(Call::Opening opening) {
  return std::make_shared<StoreCall<v1::ListJobsRequest>>(std::move(opening));
}

std::shared_ptr<Call> DeleteJob(Call::Opening opening) {
  return std::make_shared<StoreCall<v1::DeleteJobRequest>>(std::move(opening));
}

std::shared_ptr<Call> GetModel(Call::Opening opening) {
  return std::make_shared<StoreCall<v1::GetModelRequest>>(std::move(opening));
}

std::shared_ptr<Call> ListModels(Call::Opening opening) {
  return std::make_shared<StoreCall<v1::ListModelsRequest>>(std::move(opening));
}

std::shared_ptr<Call> DeleteModel(Call::Opening opening) {
  return std::make_shared<StoreCall<v1::DeleteModelRequest>>(std::move(opening));
}

}  // namespace harmonium::service
