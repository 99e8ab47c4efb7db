{{- if not .Values.ledger.existingSecret }}
apiVersion: v1
kind: Service
metadata:
  name: rota-ledger
  namespace: {{ .Release.Namespace }}
  labels: {{ include "rota.labels" "ledger" }}
spec:
  selector: {{ include "rota.labels" "ledger" }}
  # There is no other pod to go to, so after a restart clients need not wait for the probe.
  publishNotReadyAddresses: true
  ports:
    - {name: postgres, port: 5432}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: rota-ledger
  namespace: {{ .Release.Namespace }}
  labels: {{ include "rota.labels" "ledger" }}
spec:
  serviceName: rota-ledger
  selector:
    matchLabels: {{ include "rota.labels" "ledger" }}
  template:
    metadata:
      labels: {{ include "rota.labels" "ledger" }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: {runAsUser: 999, runAsGroup: 999, fsGroup: 999, fsGroupChangePolicy: OnRootMismatch}
      {{- include "rota.placement" (merge (dict) .Values.ledger (dict "priorityClassName" "rota-ledger")) | nindent 6 }}
      volumes:
        - {name: run, emptyDir: {medium: Memory}}
        # The operator makes these Secrets without asking the ledger, and the pod waits for them.
        - name: secrets
          projected:
            sources:
              - secret: {name: rota-ledger, items: [{key: password, path: password}]}
              - secret: {name: rota-ledger-tls, items: [{key: tls.crt, path: tls.crt}, {key: tls.key, path: tls.key}]}
      containers:
        - name: postgres
          image: {{ quote .Values.ledger.image }}
          command: [bash, -c, {{ .Files.Get "files/guard-volume.sh" | replace "$" "$$" | toJson }}, guard-volume]
          args: [bash, -c, {{ .Files.Get "files/start-ledger.sh" | replace "$" "$$" | toJson }}]
          env:
            - {name: VOLUME_SIZE, value: {{ quote .Values.ledger.storage }}}
            - {name: PGDATA, value: /data/postgres}
            - {name: PGHOST, value: /run/postgresql}
            - {name: PGUSER, value: rota}
            - {name: MAX_CONNECTIONS, value: {{ quote .Values.ledger.maxConnections }}}
          ports:
            - {name: postgres, containerPort: 5432}
          readinessProbe: {exec: {command: [pg_isready, -qh, 127.0.0.1]}, periodSeconds: 2, timeoutSeconds: 10, failureThreshold: 5}
          lifecycle:
            # SIGTERM would make it wait for agents that never disconnect.
            preStop: {exec: {command: [pg_ctl, stop, --mode=fast]}}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: run, mountPath: /run/postgresql}
            - {name: run, mountPath: /dev/shm}
            - {name: secrets, mountPath: /run/secret}
          resources: {{ toJson .Values.ledger.resources }}
          {{- include "rota.confined" . | nindent 10 }}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.ledger.storageClassName }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: {storage: {{ quote .Values.ledger.storage }}}
{{- end }}
