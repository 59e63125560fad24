# These name others of their own kind, which the schemas say only in words.
apiVersion: weft.dev/v1alpha1
kind: Augment
metadata:
  name: flux
spec:
  targets:
  - group: kustomize.toolkit.fluxcd.io
    kind: Kustomization
    fields:
      spec.dependsOn[]:
        reference:
          targets: [Kustomization.kustomize.toolkit.fluxcd.io]
          namespace: {fromField: namespace}
  - group: helm.toolkit.fluxcd.io
    kind: HelmRelease
    fields:
      spec.dependsOn[]:
        reference:
          targets: [HelmRelease.helm.toolkit.fluxcd.io]
          namespace: {fromField: namespace}
