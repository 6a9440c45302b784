{{- $access := .Values.access }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "harmonium.metadata" . | nindent 2 }}
data:
  nginx.conf: |
    pid /tmp/nginx.pid;
    worker_rlimit_nofile 32768;
    events {
      worker_connections 16384;
    }

    http {
      access_log off;
      {{- range list "client_body" "proxy" "fastcgi" "uwsgi" "scgi" }}
      {{ . }}_temp_path /tmp/{{ . }};
      {{- end }}
      http2_max_concurrent_streams 2048;
      # The server has its own limit, and says so.
      client_max_body_size 0;
      # Clients look for new replicas only when a connection closes.
      keepalive_time 5m;
      keepalive_requests 1000000;
      # A queued job's stream is silent. The default would cut it after a minute.
      grpc_read_timeout 7d;
      grpc_send_timeout 7d;
      # These replace any that the caller sent, and the server believes them.
      grpc_set_header X-Forwarded-For $remote_addr;
      grpc_set_header X-Client-Certificate $ssl_client_escaped_cert;

      upstream server {
        server 127.0.0.1:50061;
        keepalive 64;
      }

      server {
        {{- range .Values.proxy.addresses }}
        listen {{ . }}:50051 {{ if $access.tlsSecret }}ssl {{ end }}http2 so_keepalive=10s:5s:2;
        {{- end }}
        {{- if $access.tlsSecret }}
        ssl_protocols TLSv1.2 TLSv1.3;
        ssl_certificate /secrets/tls/tls.crt;
        ssl_certificate_key /secrets/tls/tls.key;
        {{- end }}
        {{- if $access.clientCertificates }}
        ssl_client_certificate /secrets/tls/ca.crt;
        ssl_verify_depth 8;
        # A caller with no certificate may still ask for health, or show a token.
        ssl_verify_client optional;
        {{- end }}
        location / {
          grpc_pass grpc://server;
        }
        # Health and reflection need no credentials.
        location /grpc. {
          client_max_body_size 64k;
          grpc_pass grpc://server;
        }
      }

      server {
        {{- range .Values.proxy.addresses }}
        listen {{ . }}:50052 http2;
        {{- end }}
        location / {
          client_max_body_size 64k;
          grpc_pass grpc://127.0.0.1:50062;
        }
      }
    }
