# What the Prometheus operator's monitors select.
apiVersion: weft.dev/v1alpha1
kind: Augment
metadata:
  name: prometheus
spec:
  targets:
  - group: monitoring.coreos.com
    kind: ServiceMonitor
    fields:
      spec.selector.matchLabels: {meaning: {is: selector, of: Service, ports: "endpoints[].port"}}
  - group: monitoring.coreos.com
    kind: PodMonitor
    fields:
      spec.selector.matchLabels: {meaning: {is: selector, of: Pod, ports: "podMetricsEndpoints[].port"}}
