# Health checks for Rota's kinds. Without them, Argo CD does not wait for any of them.
#
# This is a patch: applied by itself, it would replace Argo CD's other settings. List it under
# `patches` in the kustomization that installs Argo CD, or run
#
#   kubectl patch configmap argocd-cm -n argocd --type merge --patch-file health.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
data:
  resource.customizations.health.rota.dev_Job: &check |
    local status = obj.status or {}
    if status.observedGeneration ~= obj.metadata.generation then
      return {status = "Progressing", message = "Rota has not yet seen this spec"}
    end

    local conditions = {}
    for _, condition in ipairs(status.conditions or {}) do
      conditions[condition.type] = condition
    end
    local ready = conditions.Ready or {reason = "Progressing"}
    local message = ready.reason
    if ready.message and ready.message ~= "" then
      message = message .. ": " .. ready.message
    end

    if conditions.Stalled and conditions.Stalled.status == "True" then
      return {status = "Degraded", message = message}
    end
    -- A suspended Job is Healthy too: a sync wave would wait for ever on Suspended.
    return {status = ready.status == "True" and "Healthy" or "Progressing", message = message}
  resource.customizations.health.rota.dev_Invocation: *check
  resource.customizations.health.rota.dev_AppService: *check
  resource.customizations.health.rota.dev_Backfill: *check
  resource.customizations.health.rota.dev_Queue: *check
  resource.customizations.health.rota.dev_Notifier: *check
