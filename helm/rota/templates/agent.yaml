{{- if include "rota.agents" . }}
# Agents hear through this that the ledger has work for them.
apiVersion: v1
kind: Service
metadata:
  name: rota-operator
  namespace: {{ .Release.Namespace }}
  labels: {{ include "rota.labels" "operator" }}
spec:
  selector: {{ include "rota.labels" "operator" }}
  ports:
    - {name: wake-ups, port: 8080, targetPort: metrics}
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: rota-agent
  namespace: {{ .Release.Namespace }}
  labels: {{ include "rota.labels" "agent" }}
spec:
  selector:
    matchLabels: {{ include "rota.labels" "agent" }}
  updateStrategy:
    # Runs go on without their agent. Never surge: two agents would share one node's attempts.
    rollingUpdate: {maxUnavailable: 25%}
  template:
    metadata:
      labels: {{ include "rota.labels" "agent" }}
    spec:
      serviceAccountName: rota-agent
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      enableServiceLinks: false
      hostPID: true
      {{- include "rota.placement" (merge (dict) .Values.agent (dict "priorityClassName" "rota-agent")) | nindent 6 }}
      volumes:
        - {name: disk, hostPath: {path: /var/lib/rota, type: DirectoryOrCreate}}
        - {name: memory, hostPath: {path: /run/rota, type: DirectoryOrCreate}}
        # The agent tries its node with a unit whose host is this pod, and every host has this.
        - {name: rota-hold, emptyDir: {}}
      containers:
        - name: agent
          {{- include "rota.container" . | nindent 10 }}
          command: [python, -m, rota.agent]
          env:
            - {{ include "rota.agentConfig" . }}
            - {name: ROTA_NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
          ports:
            - {name: metrics, containerPort: 8080}
          startupProbe: {httpGet: {path: /livez, port: metrics}, periodSeconds: 2, failureThreshold: 90}
          livenessProbe: {httpGet: {path: /livez, port: metrics}, timeoutSeconds: 10, failureThreshold: 6}
          # Ready means that it takes runs, or has told the ledger that its node is unfit.
          readinessProbe: {httpGet: {path: /readyz, port: metrics}, periodSeconds: 5, timeoutSeconds: 5}
          volumeMounts:
            - {name: disk, mountPath: /var/lib/rota, mountPropagation: HostToContainer}
            - {name: memory, mountPath: /run/rota}
            - {name: rota-hold, mountPath: /run/rota-hold}
          resources: {{ toJson .Values.agent.resources }}
          securityContext: {privileged: true, runAsUser: 0, runAsGroup: 0, readOnlyRootFilesystem: true}
{{- end }}
