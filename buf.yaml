version: v2
modules:
  - path: proto
lint:
  use:
    - STANDARD
  except:
    # Google's API guidelines have several calls answer with the same resource.
    - RPC_REQUEST_RESPONSE_UNIQUE
    - RPC_RESPONSE_STANDARD_NAME
  ignore:
    # The protocol fixes its names.
    - proto/grpc
