# Argo CD would make a Job that deletes itself again and again. As a hook, it runs once for each sync.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - patch: |-
      apiVersion: batch/v1
      kind: Job
      metadata:
        name: orderly-migrate
        annotations:
          argocd.argoproj.io/hook: Sync
          argocd.argoproj.io/hook-delete-policy: BeforeHookCreation
      spec:
        ttlSecondsAfterFinished: null
