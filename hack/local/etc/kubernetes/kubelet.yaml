apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}
clusterDNS: ["@HUB@"]
clusterDomain: cluster.local
cgroupsPerQOS: false
# Where containerd puts pods. As on a real node, cAdvisor then leaves other cgroups alone.
cgroupRoot: /k8s.io
enforceNodeAllocatable: []
failSwapOn: false
evictionHard: {memory.available: 100Mi}
imageGCHighThresholdPercent: 100
oomScoreAdj: 0
serializeImagePulls: false
