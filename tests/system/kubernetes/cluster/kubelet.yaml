apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
authentication:
  x509: {clientCAFile: /var/lib/cluster/ca.crt}
cgroupDriver: cgroupfs
clusterDNS: [10.200.0.1]
clusterDomain: cluster.local
resolvConf: ""
volumePluginDir: /var/lib/volume-plugins
# The machine is not the kubelet's to tune or to tidy.
protectKernelDefaults: true
oomScoreAdj: 0
failSwapOn: false
imageGCHighThresholdPercent: 100
evictionHard: {memory.available: 0%, nodefs.available: 0%, nodefs.inodesFree: 0%, imagefs.available: 0%}
