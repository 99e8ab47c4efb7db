# Tells a Slack channel when a Job or Queue in this namespace needs attention. First store the URL of
# the channel's incoming webhook:
#
#   kubectl create secret generic on-call --from-file=url=./webhook-url.txt
apiVersion: rota.dev/v1alpha1
kind: Notifier
metadata:
  name: on-call
spec:
  secretRef: {name: on-call}
  format: Slack
