apiVersion: v1
kind: Config
current-context: test
contexts:
  - name: test
    context: {cluster: test, user: admin, namespace: orderly-dev}
clusters:
  - name: test
    cluster: {server: "https://127.0.0.1:6443", certificate-authority: ca.crt}
users:
  - name: admin
    user: {client-certificate: admin.crt, client-key: admin.key}
