apiVersion: kubeproxy.config.k8s.io/v1alpha1
kind: KubeProxyConfiguration
clientConnection: {kubeconfig: /var/lib/cluster/kubeconfig.yaml}
mode: iptables
clusterCIDR: 10.244.0.0/24
# The machine is not the proxy's to tune.
oomScoreAdj: 0
conntrack: {maxPerCore: 0, tcpEstablishedTimeout: 0s, tcpCloseWaitTimeout: 0s}
