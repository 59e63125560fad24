# Which selectors follow the labels of a package. The choices are kustomize's.
apiVersion: weft.dev/v1alpha1
kind: Augment
metadata:
  name: kubernetes
spec:
  targets:
  - kind: Pod
    fields:
      spec: {meaning: podSpec}
  - kind: Service
    fields:
      spec.selector: {meaning: {is: selector, propagate: create, of: Pod, ports: "ports[].targetPort"}}
  - kind: ReplicationController
    fields:
      spec.selector: &create {meaning: {is: selector, propagate: create}}
      spec.replicas: {meaning: replicas}
  - group: apps
    kinds: [DaemonSet, Deployment, ReplicaSet, StatefulSet]
    fields:
      spec.selector.matchLabels: *create
  - group: apps
    kinds: [Deployment, ReplicaSet, StatefulSet]
    fields:
      spec.replicas: {meaning: replicas}
  - group: apps
    kinds: [Deployment, StatefulSet]
    fields:
      spec.template.spec.affinity.**.labelSelector.matchLabels: &existing {meaning: {is: selector, propagate: existing}}
      spec.template.spec.topologySpreadConstraints[].labelSelector.matchLabels: *existing
  - definition: io.k8s.api.apps.v1.StatefulSetSpec
    fields:
      serviceName: {reference: Service}
      volumeClaimTemplates[].metadata.annotations: {meaning: {is: annotations, propagate: never}}
  - definition: io.k8s.api.batch.v1.JobSpec
    fields:
      selector.matchLabels: *existing
  - group: policy
    kind: PodDisruptionBudget
    fields:
      spec.selector.matchLabels: &ofPods {meaning: {is: selector, propagate: existing, of: Pod}}
  - group: networking.k8s.io
    kind: NetworkPolicy
    fields:
      spec.podSelector.matchLabels: *ofPods
      spec.ingress[].from[].podSelector.matchLabels: *existing
      spec.egress[].to[].podSelector.matchLabels: *existing
  - definition: io.k8s.api.autoscaling.v1.CrossVersionObjectReference
    fields:
      .: &scaled {reference: {kind: {fromField: kind}, apiVersion: {fromField: apiVersion}}}
  - definition: io.k8s.api.autoscaling.v2.CrossVersionObjectReference
    fields:
      .: *scaled
