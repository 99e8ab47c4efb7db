{{- /* With no agents, it need only remove what it once made for them. */}}
{{- $forAgents := ternary "" ", create, patch" (empty (include "rota.agents" .)) }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: rota-operator
  namespace: {{ .Release.Namespace }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rota-operator
rules:
  - apiGroups: [rota.dev]
    resources: [appservices, backfills, invocations, jobs, notifiers, queues]
    verbs: [get, list, watch, patch]
  - apiGroups: [rota.dev]
    resources: [appservices/status, backfills/status, invocations/status, jobs/status, notifiers/status, queues/status]
    verbs: [patch]
  - apiGroups: [rota.dev]
    resources: [invocations]
    verbs: [create, delete]
  # Host pods, attempts' Pods, the pods that pull images, and the workloads that app services follow.
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get, list, watch, delete{{ $forAgents }}]
  - apiGroups: [apps]
    resources: [replicasets]
    verbs: [list, delete]
  - apiGroups: [apps]
    resources: [statefulsets]
    verbs: [get, list, watch]
  - apiGroups: [apps]
    resources: [controllerrevisions]
    verbs: [get]
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
  # It gives each node an identity, and labels those that are unfit.
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list, watch, patch]
  - apiGroups: [""]
    resources: [configmaps, namespaces, persistentvolumeclaims, secrets, services]
    verbs: [get]
  # The limits that a run may have, and which namespace a history belongs to.
  - apiGroups: [""]
    resources: [limitranges, namespaces, resourcequotas]
    verbs: [list]
  # It lends a node its right to read, one named object at a time.
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, rolebindings]
    verbs: [get, list, delete{{ $forAgents }}]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
  - apiGroups: [apiregistration.k8s.io]
    resources: [apiservices]
    resourceNames: [v1alpha1.api.rota.dev]
    verbs: [get, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: rota-operator
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: rota-operator}
subjects:
  - {kind: ServiceAccount, name: rota-operator, namespace: {{ .Release.Namespace }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: rota-operator
  namespace: {{ .Release.Namespace }}
rules:
  # Passwords, certificates and the nodes' identities are made in the cluster.
  - apiGroups: [""]
    resources: [secrets, serviceaccounts]
    verbs: [list, create, patch, delete]
  {{- if include "rota.agents" . }}
  # It lends this to the agents, for the nodes' accounts alone.
  - apiGroups: [""]
    resources: [serviceaccounts/token]
    verbs: [create]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: rota-operator
  namespace: {{ .Release.Namespace }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: rota-operator}
subjects:
  - {kind: ServiceAccount, name: rota-operator, namespace: {{ .Release.Namespace }}}
