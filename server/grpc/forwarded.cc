#include "server/grpc/forwarded.h"

#include <arpa/inet.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <array>
#include <memory>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace harmonium::rpc {
namespace {

std::string Utf8Of(const ASN1_STRING* text) {
  unsigned char* bytes = nullptr;
  const int size = ASN1_STRING_to_UTF8(&bytes, text);
  std::string utf8(reinterpret_cast<const char*>(bytes), std::max(size, 0));
  OPENSSL_free(bytes);
  return utf8;
}

std::string TextOf(const GENERAL_NAME& name) {
  if (name.type == GEN_DNS || name.type == GEN_EMAIL || name.type == GEN_URI)
    return Utf8Of(name.d.ia5);
  if (name.type != GEN_IPADD) return "";
  const int size = ASN1_STRING_length(name.d.iPAddress);
  std::array<char, INET6_ADDRSTRLEN> text{};
  if (size == sizeof(in_addr) || size == sizeof(in6_addr))
    inet_ntop(size == sizeof(in_addr) ? AF_INET : AF_INET6, ASN1_STRING_get0_data(name.d.iPAddress),
              text.data(), text.size());
  return text.data();
}

// PEM is ASCII, so each %XX is the C escape \u00XX.
std::string Unescaped(std::string_view text) {
  std::string plain;
  const bool read =
      absl::CUnescape(absl::StrReplaceAll(std::string(text), {{"%", "\\u00"}}), &plain);
  return read ? plain : "";
}

}  // namespace

std::string ForwardedAddress(std::string_view header) {
  std::string address(header.substr(header.rfind(',') + 1));
  absl::StripAsciiWhitespace(&address);
  in6_addr ignored{};
  if (inet_pton(AF_INET, address.c_str(), &ignored) == 1) return "ipv4:" + address;
  return inet_pton(AF_INET6, address.c_str(), &ignored) == 1
             ? absl::StrCat("ipv6:%5B", address, "%5D")
             : "";
}

std::string ForwardedName(std::string_view escaped_pem) {
  const std::string pem = Unescaped(escaped_pem);
  const std::unique_ptr<BIO, decltype(&BIO_free)> input(
      BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free);
  const std::unique_ptr<X509, decltype(&X509_free)> certificate(
      PEM_read_bio_X509(input.get(), nullptr, nullptr, nullptr), X509_free);
  if (certificate == nullptr) return "";
  const std::unique_ptr<GENERAL_NAMES, decltype(&GENERAL_NAMES_free)> names(
      static_cast<GENERAL_NAMES*>(
          X509_get_ext_d2i(certificate.get(), NID_subject_alt_name, nullptr, nullptr)),
      GENERAL_NAMES_free);
  for (int k = 0; k < sk_GENERAL_NAME_num(names.get()); ++k) {
    if (std::string text = TextOf(*sk_GENERAL_NAME_value(names.get(), k)); !text.empty())
      return text;
  }
  const X509_NAME* subject = X509_get_subject_name(certificate.get());
  const int place = X509_NAME_get_index_by_NID(subject, NID_commonName, -1);
  return place < 0 ? "" : Utf8Of(X509_NAME_ENTRY_get_data(X509_NAME_get_entry(subject, place)));
}

}  // namespace harmonium::rpc
