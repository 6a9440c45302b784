#pragma once

#include <string>
#include <string_view>

// What a proxy in front says about its own caller.
namespace harmonium::rpc {

// The last address of an X-Forwarded-For header, which is the one that the proxy saw, as gRPC would
// write it without a port. Empty if that is no address.
std::string ForwardedAddress(std::string_view header);

// The name in a percent-encoded PEM certificate, as gRPC would give it: its first alternative name,
// or else its common name. Empty if it has none. The proxy must have verified it.
std::string ForwardedName(std::string_view escaped_pem);

}  // namespace harmonium::rpc
