image:
  repository: harmonium
  tag: "" # The chart's appVersion.
imagePullSecrets: []

# More than one needs PostgreSQL.
replicas: 1

store:
  # A Secret whose key "url" is a postgresql:// URL. Without it, the store is SQLite on a volume.
  postgresSecret: ""
  # A Secret whose key "ca.crt" is the authority of the database's certificate, if that is private.
  postgresCaSecret: ""
  size: 10Gi
  storageClass: ""

# One of tokensSecret, clientCertificates and allowUnauthenticated is needed.
access:
  # A Secret whose key "tokens" is the tokens file.
  tokensSecret: ""
  # A Secret with tls.crt and tls.key, and with ca.crt for client certificates.
  tlsSecret: ""
  clientCertificates: false
  allowUnauthenticated: false
  # Tokens without tlsSecret, where a mesh encrypts.
  allowPlainTokens: false

# nginx faces the network in each pod, and ends TLS. The server listens on loopback behind it.
proxy:
  image: nginx:stable-alpine
  addresses: ["0.0.0.0", "[::]"] # Leave out the second where the nodes have no IPv6 at all.
  resources:
    limits: { memory: 256Mi }
    requests: { cpu: 100m, memory: 64Mi }

# The server sizes its workers and its memory limits from these.
resources:
  limits: { cpu: "2", memory: 2Gi }
  requests: { cpu: "2", memory: 2Gi }

graceSeconds: 20

# Further server flags, such as "--max-time=1h".
args: []

serviceMonitor:
  enabled: false
  labels: {}

# Needs PostgreSQL, and an adapter that serves the two queue metrics to Kubernetes.
autoscaling:
  enabled: false
  minReplicas: 2
  maxReplicas: 10
  queuedPerReplica: 4

nodeSelector: {}
tolerations: []
