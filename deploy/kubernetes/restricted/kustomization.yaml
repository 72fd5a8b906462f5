# Makes every Pod fit the `restricted` Pod Security profile, with a read-only root. Its container must be named `main`.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: pod.yaml
    target: {kind: Deployment|StatefulSet|Job}
