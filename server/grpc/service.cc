#include "server/grpc/service.h"

#include <array>

#include "grpcpp/impl/codegen/server_callback_handlers.h"
#include "server/grpc/handlers.h"

namespace harmonium::rpc {
namespace {

struct Route {
  const char* path;
  Reactor* (*start)(const Backend&, ServerContext&);
};

constexpr auto kRoutes = std::to_array<Route>({
    {"/harmonium.v1.SolverService/Solve", Solve},
    {"/harmonium.v1.SolverService/Complete", Complete},
    {"/harmonium.v1.SolverService/CreateJob", CreateJob},
    {"/harmonium.v1.SolverService/GetJob", GetJob},
    {"/harmonium.v1.SolverService/WatchJob", WatchJob},
    {"/harmonium.v1.SolverService/CancelJob", CancelJob},
    {"/harmonium.v1.SolverService/ListJobs", ListJobs},
    {"/harmonium.v1.SolverService/DeleteJob", DeleteJob},
    {"/harmonium.v1.SolverService/CreateModel", CreateModel},
    {"/harmonium.v1.SolverService/GetModel", GetModel},
    {"/harmonium.v1.SolverService/ListModels", ListModels},
    {"/harmonium.v1.SolverService/DeleteModel", DeleteModel},
});

// Registers its methods as generated code does, but each as a stream of bytes in both directions.
class Service final : public grpc::Service {
 public:
  explicit Service(const Backend& backend) : backend_(backend) {
    namespace internal = grpc::internal;
    using Handler = internal::CallbackBidiHandler<grpc::ByteBuffer, grpc::ByteBuffer>;
    for (int index = 0; const Route& route : kRoutes) {
      AddMethod(
          new internal::RpcServiceMethod(route.path, internal::RpcMethod::BIDI_STREAMING, nullptr));
      MarkMethodRawCallback(index++, new Handler([this, route](ServerContext* context) {
                              return route.start(backend_, *context);
                            }));
    }
  }

 private:
  const Backend backend_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewService(const Backend& backend) {
  return std::make_unique<Service>(backend);
}

}  // namespace harmonium::rpc
