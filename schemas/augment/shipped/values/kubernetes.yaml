# What the API server demands of single values in built-in kinds, for generated types.
#
# A rule must hold in every minor, at every place that uses its definition, whatever
# the other fields say and whichever feature gates are on. So there is none for a
# field that a closed gate drops, or for a definition that a status uses too.
# e2e/k8stypes tests each rule against a server, and needs a sample for each place.
apiVersion: weft.dev/v1alpha1
kind: Augment
metadata:
  name: kubernetes
spec:
  targets:
  # Names. An empty one leaves it to generateName.
  - kinds: [ConfigMap, Endpoints, LimitRange, PersistentVolume, PersistentVolumeClaim, Pod, PodTemplate,
      ReplicationController, ResourceQuota, Secret, ServiceAccount]
    fields: &named
      metadata.name: &subdomainOrEmpty {value: {syntax: dnsSubdomain, orEmpty: true}}
  - {group: apps, kinds: [DaemonSet, Deployment, ReplicaSet], fields: *named}
  - {group: autoscaling, kind: HorizontalPodAutoscaler, fields: *named}
  - {group: batch, kind: Job, fields: *named}
  - {group: networking.k8s.io, kinds: [Ingress, IngressClass, NetworkPolicy], fields: *named}
  - {group: scheduling.k8s.io, kind: PriorityClass, fields: *named}
  - {group: storage.k8s.io, kind: StorageClass, fields: *named}
  # Only newer servers let a Service's name begin with a digit.
  - kinds: [Namespace, Service]
    fields: &shortNamed
      metadata.name: &labelOrEmpty {value: {syntax: dnsLabel, orEmpty: true}}
  - {group: apps, kind: StatefulSet, fields: *shortNamed}
  - group: batch
    kind: CronJob
    fields:
      metadata.name: {value: {syntax: dnsSubdomain, maxLength: 52, orEmpty: true}}

  # Workloads. A LabelSelector has no rules of its own, since nothing validates that of a metric.
  - definition: io.k8s.api.apps.v1.DeploymentSpec
    fields:
      <<: &selector
        selector.matchLabels: &labelKeys {value: {keys: labelKey}}
        selector.matchLabels[*]: &labelValue {value: labelValue}
        selector.matchExpressions[].key: &labelKey {value: labelKey}
        selector.matchExpressions[].operator: &operator {value: {enum: [In, NotIn, Exists, DoesNotExist]}}
        selector.matchExpressions[].values[]: *labelValue
      replicas: &count {value: {minimum: 0}}
      minReadySeconds: *count
      revisionHistoryLimit: *count
      progressDeadlineSeconds: &positive {value: {minimum: 1}}
  - definition: io.k8s.api.apps.v1.RollingUpdateDeployment
    fields:
      maxSurge: {value: {minimum: 0, syntax: percentage}}
      maxUnavailable: &countOrShare {value: {minimum: 0, syntax: share}}
  - definition: io.k8s.api.apps.v1.ReplicaSetSpec
    fields: {<<: *selector, replicas: *count, minReadySeconds: *count}
  # A DaemonSet that updates OnDelete may have any rollingUpdate.
  - definition: io.k8s.api.apps.v1.DaemonSetSpec
    fields: {<<: *selector, minReadySeconds: *count, revisionHistoryLimit: *count}
  # Its templates get the rules of pods and claims, though before 1.34 the server refuses only what is made from them.
  - definition: io.k8s.api.apps.v1.StatefulSetSpec
    fields:
      <<: *selector
      replicas: *count
      minReadySeconds: *count
      ordinals.start: *count
      updateStrategy.rollingUpdate.partition: *count
  - definition: io.k8s.api.core.v1.ReplicationControllerSpec
    fields: {replicas: *count, minReadySeconds: *count}
  - definition: io.k8s.api.batch.v1.JobSpec
    fields:
      <<: *selector
      activeDeadlineSeconds: *count
      backoffLimit: *count
      completions: *count
      parallelism: *count
      ttlSecondsAfterFinished: *count
  - definition: io.k8s.api.batch.v1.CronJobSpec
    fields:
      schedule: {value: schedule}
      failedJobsHistoryLimit: *count
      startingDeadlineSeconds: *count
      successfulJobsHistoryLimit: *count

  # Pods. A StatefulSet overwrites the hostname and subdomain of its template.
  - kind: Pod
    fields: {spec.hostname: *labelOrEmpty, spec.subdomain: *labelOrEmpty}
  - definition: io.k8s.api.core.v1.PodSpec
    fields:
      activeDeadlineSeconds: {value: {minimum: 1, maximum: 2147483647}}
      nodeName: *subdomainOrEmpty
      nodeSelector: *labelKeys
      nodeSelector[*]: *labelValue
      priorityClassName: *subdomainOrEmpty
      runtimeClassName: &subdomain {value: dnsSubdomain}
      serviceAccountName: *subdomainOrEmpty
  - definition: io.k8s.api.core.v1.PodOS
    fields:
      name: {value: {enum: [linux, windows]}}
  - definition: io.k8s.api.core.v1.PodDNSConfig
    fields:
      nameservers: {value: {maxItems: 3}}
      nameservers[]: &ip {value: ip}
      searches: {value: {maxItems: 32}}
  - definition: io.k8s.api.core.v1.HostAlias
    fields: {ip: *ip, "hostnames[]": *subdomain}
  - definition: io.k8s.api.core.v1.PodReadinessGate
    fields: {conditionType: *labelKey}
  - definition: io.k8s.api.core.v1.PodSchedulingGate
    fields: {name: *labelKey}
  - definition: io.k8s.api.core.v1.PodSecurityContext
    fields:
      fsGroup: &id {value: {minimum: 0, maximum: 2147483647}}
      runAsGroup: *id
      runAsUser: *id
      supplementalGroups[]: *id
  - definition: io.k8s.api.core.v1.Toleration
    fields:
      key: {value: {syntax: labelKey, orEmpty: true}}
  - definition: io.k8s.api.core.v1.TopologySpreadConstraint
    fields:
      <<: &labelSelector
        labelSelector.matchLabels: *labelKeys
        labelSelector.matchLabels[*]: *labelValue
        labelSelector.matchExpressions[].key: *labelKey
        labelSelector.matchExpressions[].operator: *operator
        labelSelector.matchExpressions[].values[]: *labelValue
      maxSkew: *positive
      minDomains: *positive
  - definition: io.k8s.api.core.v1.PodAffinityTerm
    fields:
      <<: *labelSelector
      namespaces[]: &label {value: dnsLabel}
      topologyKey: *labelKey
  - definition: io.k8s.api.core.v1.PodAffinityTerm
    fields: &namespaceSelector
      namespaceSelector.matchLabels: *labelKeys
      namespaceSelector.matchLabels[*]: *labelValue
      namespaceSelector.matchExpressions[].key: *labelKey
      namespaceSelector.matchExpressions[].operator: *operator
      namespaceSelector.matchExpressions[].values[]: *labelValue
  - definition: io.k8s.api.core.v1.WeightedPodAffinityTerm
    fields: &weighted
      weight: {value: {minimum: 1, maximum: 100}}
  - {definition: io.k8s.api.core.v1.PreferredSchedulingTerm, fields: *weighted}
  - definition: io.k8s.api.core.v1.NodeAffinity
    fields:
      preferredDuringSchedulingIgnoredDuringExecution[].preference.matchExpressions[].key: *labelKey
      requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[].matchExpressions[].key: *labelKey

  # Containers. To the server, a probe's 0 means the default.
  - definition: io.k8s.api.core.v1.Container
    fields:
      name: *label
      resources.limits: &resources {value: {keys: resourceName}}
      resources.requests: *resources
  - definition: io.k8s.api.core.v1.ContainerPort
    fields:
      containerPort: &port {value: {minimum: 1, maximum: 65535}}
      hostPort: &portOrZero {value: {minimum: 0, maximum: 65535}}
      name: &portNameOrEmpty {value: {syntax: portName, orEmpty: true}}
  - definition: io.k8s.api.core.v1.EnvVar
    fields:
      name: {value: envName}
  - definition: io.k8s.api.core.v1.EnvFromSource
    fields:
      prefix: {value: {syntax: envName, orEmpty: true}}
  - definition: io.k8s.api.core.v1.ConfigMapEnvSource
    fields: &envSource
      name: {value: dnsPrefix}
  - {definition: io.k8s.api.core.v1.SecretEnvSource, fields: *envSource}
  - definition: io.k8s.api.core.v1.ConfigMapKeySelector
    fields: &keySelector
      name: *subdomain
      key: {value: configKey}
  - {definition: io.k8s.api.core.v1.SecretKeySelector, fields: *keySelector}
  - definition: io.k8s.api.core.v1.Probe
    fields:
      failureThreshold: *count
      initialDelaySeconds: *count
      periodSeconds: *count
      successThreshold: *count
      terminationGracePeriodSeconds: *positive
      timeoutSeconds: *count
  - definition: io.k8s.api.core.v1.HTTPGetAction
    fields:
      port: &portOrName {value: {minimum: 1, maximum: 65535, syntax: portName}}
  - definition: io.k8s.api.core.v1.HTTPHeader
    fields:
      name: {value: headerName}
  - {definition: io.k8s.api.core.v1.TCPSocketAction, fields: {port: *portOrName}}
  - {definition: io.k8s.api.core.v1.GRPCAction, fields: {port: *port}}
  - {definition: io.k8s.api.core.v1.SecurityContext, fields: {runAsGroup: *id, runAsUser: *id}}
  - definition: io.k8s.api.core.v1.VolumeMount
    fields:
      name: *label
      subPath: &subPath {value: {syntax: relativePath, orEmpty: true}}
      subPathExpr: *subPath
  - definition: io.k8s.api.core.v1.VolumeDevice
    fields:
      devicePath: &directPath {value: directPath}

  # Volumes and claims.
  - {definition: io.k8s.api.core.v1.Volume, fields: {name: *label}}
  - definition: io.k8s.api.core.v1.ConfigMapVolumeSource
    fields: &files
      defaultMode: &mode {value: {minimum: 0, maximum: 511}}
  - {definition: io.k8s.api.core.v1.DownwardAPIVolumeSource, fields: *files}
  - {definition: io.k8s.api.core.v1.ProjectedVolumeSource, fields: *files}
  - {definition: io.k8s.api.core.v1.SecretVolumeSource, fields: *files}
  - definition: io.k8s.api.core.v1.KeyToPath
    fields: &file
      mode: *mode
      path: {value: filePath}
  - {definition: io.k8s.api.core.v1.DownwardAPIVolumeFile, fields: *file}
  - definition: io.k8s.api.core.v1.ServiceAccountTokenProjection
    fields:
      expirationSeconds: {value: {minimum: 600, maximum: 4294967296}}
  - {definition: io.k8s.api.core.v1.HostPathVolumeSource, fields: {path: *directPath}}
  - {definition: io.k8s.api.core.v1.LocalVolumeSource, fields: {path: *directPath}}
  - definition: io.k8s.api.core.v1.NFSVolumeSource
    fields:
      path: {value: absolutePath}
  - definition: io.k8s.api.core.v1.PersistentVolumeClaimSpec
    fields: {<<: *selector, storageClassName: *subdomainOrEmpty}
  - {definition: io.k8s.api.core.v1.PersistentVolumeSpec, fields: {storageClassName: *subdomainOrEmpty}}

  # Configuration.
  - kind: ConfigMap
    fields:
      data: &configKeys {value: {keys: configKey}}
      binaryData: *configKeys
  - kind: Secret
    fields: {data: *configKeys, stringData: *configKeys}

  # Networking. A Service's targetPort of 0 or "" means its port, and an ExternalName may have any nodePort.
  - definition: io.k8s.api.core.v1.ServiceSpec
    fields:
      externalIPs[]: *ip
      selector: *labelKeys
      selector[*]: *labelValue
  - definition: io.k8s.api.core.v1.ServicePort
    fields:
      appProtocol: *labelKey
      name: *labelOrEmpty
      port: *port
      targetPort: {value: {minimum: 0, maximum: 65535, syntax: portName, orEmpty: true}}
  - {definition: io.k8s.api.networking.v1.IngressSpec, fields: {ingressClassName: *subdomain}}
  - definition: io.k8s.api.networking.v1.IngressRule
    fields:
      host: {value: {syntax: host, orEmpty: true}}
  - definition: io.k8s.api.networking.v1.IngressTLS
    fields:
      hosts[]: {value: host}
      secretName: *subdomainOrEmpty
  - definition: io.k8s.api.networking.v1.HTTPIngressPath
    fields:
      path: {value: {syntax: absolutePath, orEmpty: true}}
  - {definition: io.k8s.api.networking.v1.IngressServiceBackend, fields: {name: *label}}
  - {definition: io.k8s.api.networking.v1.ServiceBackendPort, fields: {name: *portNameOrEmpty, number: *portOrZero}}
  - definition: io.k8s.api.networking.v1.NetworkPolicySpec
    fields: &podSelector
      podSelector.matchLabels: *labelKeys
      podSelector.matchLabels[*]: *labelValue
      podSelector.matchExpressions[].key: *labelKey
      podSelector.matchExpressions[].operator: *operator
      podSelector.matchExpressions[].values[]: *labelValue
  - definition: io.k8s.api.networking.v1.NetworkPolicyPeer
    fields: {<<: [*podSelector, *namespaceSelector]}
  - {definition: io.k8s.api.networking.v1.NetworkPolicyPort, fields: {port: *portOrName, endPort: *port}}
  - definition: io.k8s.api.networking.v1.IPBlock
    fields:
      cidr: &cidr {value: cidr}
      except[]: *cidr

  # Scaling and disruption. A feature gate allows a minReplicas of 0.
  - definition: io.k8s.api.autoscaling.v1.HorizontalPodAutoscalerSpec
    fields: {minReplicas: *count, maxReplicas: *positive}
  - definition: io.k8s.api.autoscaling.v2.HorizontalPodAutoscalerSpec
    fields: {minReplicas: *count, maxReplicas: *positive}
  - definition: io.k8s.api.autoscaling.v2.MetricSpec
    fields:
      type: {value: {enum: [ContainerResource, External, Object, Pods, Resource]}}
  - definition: io.k8s.api.autoscaling.v2.MetricTarget
    fields:
      averageUtilization: *positive
      type: {value: {enum: [AverageValue, Utilization, Value]}}
  - definition: io.k8s.api.autoscaling.v2.HPAScalingRules
    fields:
      selectPolicy: {value: {enum: [Disabled, Max, Min]}}
      stabilizationWindowSeconds: {value: {minimum: 0, maximum: 3600}}
  - definition: io.k8s.api.autoscaling.v2.HPAScalingPolicy
    fields:
      periodSeconds: {value: {minimum: 1, maximum: 1800}}
      type: {value: {enum: [Percent, Pods]}}
      value: *positive
  - definition: io.k8s.api.policy.v1.PodDisruptionBudgetSpec
    fields: {<<: *selector, maxUnavailable: *countOrShare, minAvailable: *countOrShare}

  # Access.
  - group: rbac.authorization.k8s.io
    kind: RoleBinding
    fields:
      roleRef.kind: {value: {enum: [ClusterRole, Role]}}
  - group: rbac.authorization.k8s.io
    kind: ClusterRoleBinding
    fields:
      roleRef.kind: {value: {enum: [ClusterRole]}}
  - definition: io.k8s.api.rbac.v1.RoleRef
    fields:
      apiGroup: &rbacGroup {value: {enum: [rbac.authorization.k8s.io], orEmpty: true}}
  - definition: io.k8s.api.rbac.v1.Subject
    fields:
      apiGroup: *rbacGroup
      kind: {value: {enum: [Group, ServiceAccount, User]}}
  - definition: io.k8s.api.rbac.v1.AggregationRule
    fields:
      clusterRoleSelectors[].matchLabels: *labelKeys
      clusterRoleSelectors[].matchLabels[*]: *labelValue
