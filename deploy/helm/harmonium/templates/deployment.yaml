{{- $postgres := .Values.store.postgresSecret }}
{{- $access := .Values.access }}
{{- if and (not $postgres) (or (gt (int .Values.replicas) 1) .Values.autoscaling.enabled) }}
{{- fail "several replicas can't share SQLite: set store.postgresSecret" }}
{{- end }}
{{- if not (or $access.tokensSecret $access.clientCertificates $access.allowUnauthenticated) }}
{{- fail "set access.tokensSecret or access.clientCertificates, or else access.allowUnauthenticated" }}
{{- end }}
{{- if and $access.clientCertificates (not $access.tlsSecret) }}
{{- fail "access.clientCertificates needs access.tlsSecret" }}
{{- end }}
{{- if and $access.tokensSecret (not (or $access.tlsSecret $access.allowPlainTokens)) }}
{{- fail "tokens need access.tlsSecret, or where a mesh encrypts, access.allowPlainTokens" }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "harmonium.metadata" . | nindent 2 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicas }}
  {{- end }}
  strategy:
    type: {{ if $postgres }}RollingUpdate{{ else }}Recreate{{ end }}
  selector:
    matchLabels: {{- include "harmonium.labels" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "harmonium.labels" . | nindent 8 }}
      annotations:
        checksum/proxy: {{ include (print .Template.BasePath "/proxy.yaml") . | sha256sum }}
    spec:
      automountServiceAccountToken: false
      # Their variables would be named HARMONIUM_..., like the server's own.
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ add .Values.graceSeconds 5 }}
      imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: harmonium
          image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          args:
            - --grace={{ .Values.graceSeconds }}s
            - --listen=127.0.0.1:50061
            - --health-listen=127.0.0.1:50062
            - --trust-proxy={{ if $access.clientCertificates }}certificate{{ else }}address{{ end }}
            {{- if $access.tokensSecret }}
            - --tokens=/secrets/tokens/tokens
            {{- end }}
            {{- range .Values.args }}
            - {{ quote . }}
            {{- end }}
          {{- if $postgres }}
          env:
            - name: HARMONIUM_STORE
              valueFrom:
                secretKeyRef: { name: {{ quote $postgres }}, key: url }
            {{- if .Values.store.postgresCaSecret }}
            - { name: PGSSLROOTCERT, value: /secrets/postgres/ca.crt }
            {{- end }}
          {{- end }}
          ports:
            - { name: metrics, containerPort: 9464 }
          readinessProbe: { grpc: { port: 50052 }, periodSeconds: 3, timeoutSeconds: 3 }
          livenessProbe: { grpc: { port: 50052 }, timeoutSeconds: 5, failureThreshold: 6 }
          resources: {{ toJson .Values.resources }}
          securityContext: &confined
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /data }
            {{- if $access.tokensSecret }}
            - { name: tokens, mountPath: /secrets/tokens, readOnly: true }
            {{- end }}
            {{- if .Values.store.postgresCaSecret }}
            - { name: postgres, mountPath: /secrets/postgres, readOnly: true }
            {{- end }}
        - name: proxy
          image: {{ quote .Values.proxy.image }}
          # nginx reads its certificates only when it is told to, and keeps the old ones if the new are bad.
          command:
            - sh
            - -c
            - |
              sum() { cat /secrets/tls/* 2>/dev/null | cksum; }
              (old=$(sum); while sleep 10; do new=$(sum); [ "$new" = "$old" ] || kill -HUP $$; old=$new; done) &
              exec nginx -e stderr -c /config/nginx.conf -g 'daemon off;'
          ports:
            - { name: grpc, containerPort: 50051 }
            - { name: health, containerPort: 50052 }
          resources: {{ toJson .Values.proxy.resources }}
          securityContext: *confined
          volumeMounts:
            - { name: config, mountPath: /config, readOnly: true }
            - { name: scratch, mountPath: /tmp }
            {{- if $access.tlsSecret }}
            - { name: tls, mountPath: /secrets/tls, readOnly: true }
            {{- end }}
      volumes:
        - { name: config, configMap: { name: {{ include "harmonium.name" . }} } }
        - { name: scratch, emptyDir: {} }
        {{- if .Values.store.postgresCaSecret }}
        - { name: postgres, secret: { secretName: {{ quote .Values.store.postgresCaSecret }} } }
        {{- end }}
        - name: data
          {{- if $postgres }}
          emptyDir: {}
          {{- else }}
          persistentVolumeClaim: { claimName: {{ include "harmonium.name" . }} }
          {{- end }}
        {{- if $access.tokensSecret }}
        - { name: tokens, secret: { secretName: {{ quote $access.tokensSecret }} } }
        {{- end }}
        {{- if $access.tlsSecret }}
        - { name: tls, secret: { secretName: {{ quote $access.tlsSecret }} } }
        {{- end }}
