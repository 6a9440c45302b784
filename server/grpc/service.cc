#include "server/grpc/service.h"

#include <deque>
#include <string>

#include "grpcpp/impl/codegen/server_callback_handlers.h"

namespace harmonium::rpc {
namespace {

// Registers its methods as generated code does, but each as a stream of bytes in both directions.
class Service final : public grpc::Service {
 public:
  explicit Service(const Gate& gate) : gate_(gate) {
    namespace internal = grpc::internal;
    using Handler = internal::CallbackBidiHandler<grpc::ByteBuffer, grpc::ByteBuffer>;
    for (int index = 0; const service::Method& method : service::kMethods) {
      const std::string& path =
          paths_.emplace_back("/harmonium.v1.SolverService/" + std::string(method.name));
      AddMethod(new internal::RpcServiceMethod(path.c_str(), internal::RpcMethod::BIDI_STREAMING,
                                               nullptr));
      MarkMethodRawCallback(index++, new Handler([this, &method](ServerContext* context) {
                              return Exchange::Start(gate_, method, *context);
                            }));
    }
  }

 private:
  const Gate gate_;
  std::deque<std::string> paths_;  // gRPC keeps only pointers to them.
};

}  // namespace

std::unique_ptr<grpc::Service> NewService(const Gate& gate) {
  return std::make_unique<Service>(gate);
}

}  // namespace harmonium::rpc
