apiVersion: krm.weft.dev/v1alpha1
kind: PklRun
metadata:
  name: policy
  annotations:
    config.kubernetes.io/local-config: "true"
spec:
  source: |
    amends "@krm/Function.pkl"

    import "@k8s/api/apps/v1/Deployment.pkl"

    results {
      for (d in module.select(Deployment)) {
        when (d.spec.replicas > 8) {
          module.error("a site has room for at most 8 replicas", d, "spec.replicas")
        }
      }
    }
