#include "server/grpc/certificates.h"

#include <fcntl.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <fstream>
#include <sstream>

#include "core/base/status_macros.h"
#include "grpcpp/security/server_credentials.h"
#include "grpcpp/security/tls_certificate_provider.h"
#include "grpcpp/security/tls_credentials_options.h"

namespace harmonium::rpc {
namespace {

constexpr Seconds kBetweenLooks{0.5};

// Empty where it can't be read, which the check then reports.
std::string TextOf(const std::string& path) {
  return (std::ostringstream() << std::ifstream(path, std::ios::binary).rdbuf()).str();
}

std::string PathOf(int descriptor) { return absl::StrCat("/proc/self/fd/", descriptor); }

// A file in memory, which is closed unless it takes another's place.
class Copy {
 public:
  // gRPC reads the certificate and the key in turn, and starts over if the time stamp has changed.
  Copy(const std::string& text, time_t stamp) : descriptor_(memfd_create("tls", MFD_CLOEXEC)) {
    if (write(descriptor_, text.data(), text.size()) != std::ssize(text))
      close(std::exchange(descriptor_, -1));
    futimens(descriptor_, std::array{timespec{stamp}, timespec{stamp}}.data());
  }
  Copy(const Copy&) = delete;
  ~Copy() { close(descriptor_); }

  std::string path() const { return PathOf(descriptor_); }

  // In one step, so that no reader finds half of it.
  void Replace(int& shown) {
    shown = shown < 0 ? std::exchange(descriptor_, -1) : dup3(descriptor_, shown, O_CLOEXEC);
  }

 private:
  int descriptor_;
};

absl::Status Check(const Certificates::Paths& paths, const Copy& pair, const Copy& authority) {
  const std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> context(SSL_CTX_new(TLS_server_method()),
                                                                  SSL_CTX_free);
  SSL_CTX_set_default_passwd_cb(context.get(), [](char*, int, int, void*) { return 0; });
  ERR_clear_error();
  if (access(pair.path().c_str(), R_OK) != 0) return Invalid("TLS needs /proc to be mounted");
  if (SSL_CTX_use_certificate_chain_file(context.get(), pair.path().c_str()) != 1)
    return Invalid("can't read a PEM certificate from ", paths.certificate, " (--tls-cert)");
  if (SSL_CTX_use_PrivateKey_file(context.get(), pair.path().c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context.get()) != 1)
    return Invalid("can't read the certificate's unencrypted PEM key from ", paths.key,
                   " (--tls-key)");
  if (!paths.client_authority.empty() &&
      SSL_CTX_load_verify_locations(context.get(), authority.path().c_str(), nullptr) != 1)
    return Invalid("can't read a PEM certificate from ", paths.client_authority,
                   " (--tls-client-ca)");
  return absl::OkStatus();
}

std::pair<std::string, std::string> TextsOf(const Certificates::Paths& paths) {
  return {TextOf(paths.certificate) + "\n" + TextOf(paths.key), TextOf(paths.client_authority)};
}

}  // namespace

absl::StatusOr<std::unique_ptr<Certificates>> Certificates::Load(const Paths& paths,
                                                                 const telemetry::Log& log) {
  if (paths.certificate.empty() != paths.key.empty())
    return Invalid("--tls-cert and --tls-key go together");
  if (paths.certificate.empty() && !paths.client_authority.empty())
    return Invalid("--tls-client-ca needs --tls-cert and --tls-key");
  std::unique_ptr<Certificates> certificates(new Certificates(paths, log));
  if (paths.certificate.empty()) return certificates;
  certificates->last_seen_ = TextsOf(paths);
  RETURN_IF_ERROR(certificates->Adopt());
  return certificates;
}

Certificates::~Certificates() {
  for (const int copy : {pair_copy_, authority_copy_}) {
    if (copy >= 0) close(copy);
  }
}

absl::Status Certificates::Adopt() {
  ++generation_;
  Copy pair(last_seen_.first, generation_);
  Copy authority(last_seen_.second, generation_);
  RETURN_IF_ERROR(Check(paths_, pair, authority));
  pair.Replace(pair_copy_);
  authority.Replace(authority_copy_);
  return absl::OkStatus();
}

void Certificates::Refresh() {
  if (paths_.certificate.empty() || Clock::Real().Now() < next_look_) return;
  next_look_ = Clock::Real().Now() + kBetweenLooks;
  if (std::exchange(last_seen_, TextsOf(paths_)) == last_seen_) return;
  if (const absl::Status status = Adopt(); status.ok()) {
    log_.Info("certificates_changed");
  } else {
    log_.Error("certificates_faulty",
               {{"error", absl::StrCat(status.message(), "; the old ones stay in use")}});
  }
}

std::shared_ptr<grpc::ServerCredentials> Certificates::Credentials() const {
  if (paths_.certificate.empty()) return grpc::InsecureServerCredentials();
  namespace tls = grpc::experimental;
  const bool checks_clients = !paths_.client_authority.empty();
  tls::TlsServerCredentialsOptions settings(std::make_shared<tls::FileWatcherCertificateProvider>(
      PathOf(pair_copy_), PathOf(pair_copy_), checks_clients ? PathOf(authority_copy_) : "",
      /*refresh_interval_sec=*/1));
  settings.watch_identity_key_cert_pairs();
  if (checks_clients) {
    settings.watch_root_certs();
    // A caller with no certificate may still ask for health, or show a token.
    settings.set_cert_request_type(GRPC_SSL_REQUEST_CLIENT_CERTIFICATE_AND_VERIFY);
  }
  return tls::TlsServerCredentials(settings);
}

}  // namespace harmonium::rpc
