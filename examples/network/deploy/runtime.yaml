apiVersion: pkg.crossplane.io/v1beta1
kind: DeploymentRuntimeConfig
metadata:
  name: weft
spec:
  deploymentTemplate:
    spec:
      # The function keeps no state, so any replica can answer any call.
      replicas: 2
      selector: {}
      template:
        metadata:
          annotations:
            prometheus.io/scrape: "true"
            prometheus.io/port: "8080"
        spec:
          containers:
            - name: package-runtime
              # Two workers and a spare for each language, at 512Mi each, fit the limit below.
              args: [--workers=2, --max-memory=512Mi]
              env:
                - {name: XDG_CACHE_HOME, value: /tmp/cache}
              resources:
                requests: {cpu: 250m, memory: 512Mi}
                limits: {memory: 3584Mi}
              # The kubelet's gRPC probe has no client certificate.
              readinessProbe:
                tcpSocket: {port: 9443}
              livenessProbe:
                httpGet: {port: 8080, path: /metrics}
              volumeMounts:
                - {name: tmp, mountPath: /tmp}
          volumes:
            - name: tmp
              emptyDir: {sizeLimit: 2Gi}
