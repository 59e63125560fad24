# Valid objects that have a place for each shipped rule of a single value.
#
# Each pod spec goes into each object that says POD, once as it is and once with its
# containers as sidecars. A test that changes a string to another valid one changes it
# throughout the object, so strings are equal only where they must be.
shared:
- &selector
  matchLabels: {app: web}
  matchExpressions:
  - {key: app, operator: In, values: [web]}
  - {key: tier, operator: NotIn, values: [front]}
  - {key: app, operator: Exists}
  - {key: tier, operator: DoesNotExist}
- &term {labelSelector: *selector, namespaceSelector: *selector, namespaces: [other], topologyKey: zone}
- &terms
  requiredDuringSchedulingIgnoredDuringExecution: [*term]
  preferredDuringSchedulingIgnoredDuringExecution: [{weight: 5, podAffinityTerm: *term}]
- &nodes {matchExpressions: [{key: disk, operator: Exists}]}
- &plain [{name: main, image: img}]
- &http {httpGet: {port: 80, httpHeaders: [{name: Accept, value: any}]}}
- &tcp {tcpSocket: {port: 80}}
- &grpc {grpc: {port: 80}}
- &claim {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, selector: *selector}
- &meta {name: sample, generateName: sample-}
- &template {metadata: {labels: {app: web}}, spec: POD}
- &jobTemplate {metadata: {labels: {app: web}}, spec: JOB POD}
- &peers
  - {podSelector: *selector, namespaceSelector: *selector}
  - ipBlock: {cidr: 10.0.0.0/8}
  - ipBlock: {cidr: 0.0.0.0/0, except: [10.1.0.0/16]}
  - ipBlock: {cidr: "::/0", except: ["2001:db8::/32"]}
- &ports [{port: 80}, {port: 1, endPort: 90}]
- &target {apiVersion: apps/v1, kind: Deployment, name: scaled}
- &scaling {policies: [{type: Pods, value: 2, periodSeconds: 60}]}
- &subjects [{kind: User, name: ann}, {kind: ServiceAccount, name: bot, namespace: default}]
- &roleRef {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
- &volume {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}}

pods:
- containers: *plain
  nodeSelector: {disk: fast}
  os: {name: linux}
  dnsConfig: {nameservers: [10.0.0.53], searches: [example.org]}
  hostAliases: [{ip: 10.0.0.1, hostnames: [one.example.org]}]
  readinessGates: [{conditionType: example.org/ready}]
  securityContext: {supplementalGroups: [5]}
  tolerations: [{operator: Exists}]
- containers: *plain
  schedulingGates: [{name: example.org/wait}]
  topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: *selector}]
- {containers: *plain, affinity: {podAffinity: *terms}}
- {containers: *plain, affinity: {podAntiAffinity: *terms}}
- containers: *plain
  os: {name: windows}
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [*nodes]}
      preferredDuringSchedulingIgnoredDuringExecution: [{weight: 5, preference: *nodes}]
- containers:
  - name: main
    image: img
    ports: [{containerPort: 80}]
    securityContext: {}
    resources: {limits: &resources {cpu: "1", ephemeral-storage: 2Mi}, requests: *resources}
    env:
    - {name: A, valueFrom: {configMapKeyRef: {name: settings, key: a}}}
    - {name: B, valueFrom: {secretKeyRef: {name: secrets, key: b}}}
    envFrom: [{configMapRef: {name: settings}}, {secretRef: {name: secrets}}]
    volumeMounts: [{name: scratch, mountPath: /scratch}]
    volumeDevices: [{name: raw, devicePath: /dev/raw}]
  volumes: [{name: scratch, emptyDir: {}}, {name: raw, persistentVolumeClaim: {claimName: disk}}]
- containers:
  - {name: http, image: img, livenessProbe: *http, readinessProbe: *http, startupProbe: *http, lifecycle: {postStart: *http, preStop: *http}}
- containers:
  - {name: tcp, image: img, livenessProbe: *tcp, readinessProbe: *tcp, startupProbe: *tcp, lifecycle: {postStart: *tcp, preStop: *tcp}}
  - {name: grpc, image: img, livenessProbe: *grpc, readinessProbe: *grpc, startupProbe: *grpc}
- containers: *plain
  serviceAccountName: bot
  volumes:
  - {name: v1, configMap: {name: settings, items: [{key: k, path: p1}]}}
  - {name: v2, secret: {secretName: secrets, items: [{key: k, path: p2}]}}
  - {name: v3, downwardAPI: {items: [{path: p3, fieldRef: {fieldPath: metadata.name}}]}}
  - {name: v4, hostPath: {path: /host}}
  - {name: v5, nfs: {server: files, path: /export}}
  - {name: v6, ephemeral: {volumeClaimTemplate: {spec: *claim}}}
  - name: v7
    projected:
      sources:
      - configMap: {name: settings, items: [{key: k, path: p4}]}
      - secret: {name: secrets, items: [{key: k, path: p5}]}
      - downwardAPI: {items: [{path: p6, fieldRef: {fieldPath: metadata.name}}]}
      - serviceAccountToken: {path: token}

objects:
- {apiVersion: v1, kind: Pod, metadata: *meta, spec: POD}
- {apiVersion: v1, kind: PodTemplate, metadata: *meta, template: *template}
- {apiVersion: v1, kind: ReplicationController, metadata: *meta, spec: {template: *template}}
- apiVersion: apps/v1
  kind: Deployment
  metadata: *meta
  spec: {selector: *selector, template: *template, strategy: {rollingUpdate: {}}}
- {apiVersion: apps/v1, kind: ReplicaSet, metadata: *meta, spec: {selector: *selector, template: *template}}
- {apiVersion: apps/v1, kind: DaemonSet, metadata: *meta, spec: {selector: *selector, template: *template}}
- apiVersion: apps/v1
  kind: StatefulSet
  metadata: *meta
  spec:
    selector: *selector
    template: *template
    serviceName: headless
    ordinals: {}
    updateStrategy: {rollingUpdate: {}}
    volumeClaimTemplates: [{metadata: {name: data}, spec: *claim}]
- {apiVersion: batch/v1, kind: Job, metadata: *meta, spec: {manualSelector: true, selector: *selector, template: *jobTemplate}}
- {apiVersion: batch/v1, kind: CronJob, metadata: *meta, spec: {schedule: "@daily", jobTemplate: {spec: {template: *jobTemplate}}}}

- {apiVersion: v1, kind: ConfigMap, metadata: *meta, data: {text: a}, binaryData: {bytes: YQ==}}
- {apiVersion: v1, kind: Secret, metadata: *meta, stringData: {text: a}, data: {bytes: YQ==}}
- {apiVersion: v1, kind: Endpoints, metadata: *meta}
- {apiVersion: v1, kind: LimitRange, metadata: *meta}
- {apiVersion: v1, kind: Namespace, metadata: *meta}
- {apiVersion: v1, kind: ResourceQuota, metadata: *meta}
- {apiVersion: v1, kind: ServiceAccount, metadata: *meta}
- {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: *meta, value: 1}
- {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: *meta, handler: runc, scheduling: {tolerations: [{operator: Exists}]}}

- {apiVersion: v1, kind: PersistentVolumeClaim, metadata: *meta, spec: *claim}
- {apiVersion: v1, kind: PersistentVolume, metadata: *meta, spec: {<<: *volume, hostPath: {path: /host}}}
- {apiVersion: v1, kind: PersistentVolume, metadata: *meta, spec: {<<: *volume, nfs: {server: files, path: /export}}}
- apiVersion: v1
  kind: PersistentVolume
  metadata: *meta
  spec: {<<: *volume, local: {path: /disk}, nodeAffinity: {required: {nodeSelectorTerms: [*nodes]}}}
- {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: *meta, provisioner: example.org/disk}

- {apiVersion: v1, kind: Service, metadata: *meta, spec: {selector: {app: web}, externalIPs: [192.0.2.1], ports: [{port: 80}]}}
- {apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: *meta, spec: {controller: example.org/ingress}}
- apiVersion: networking.k8s.io/v1
  kind: Ingress
  metadata: *meta
  spec:
    defaultBackend: &byName {service: {name: web, port: {name: https}}}
    tls: [{hosts: [example.org]}]
    rules: [{http: {paths: [{pathType: ImplementationSpecific, backend: *byName}]}}]
- apiVersion: networking.k8s.io/v1
  kind: Ingress
  metadata: *meta
  spec:
    defaultBackend: &byNumber {service: {name: web, port: {number: 80}}}
    rules: [{http: {paths: [{pathType: ImplementationSpecific, backend: *byNumber}]}}]
- apiVersion: networking.k8s.io/v1
  kind: NetworkPolicy
  metadata: *meta
  spec: {podSelector: *selector, ingress: [{from: *peers, ports: *ports}], egress: [{to: *peers, ports: *ports}]}

- {apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata: *meta, spec: {scaleTargetRef: *target, maxReplicas: 3}}
- apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  metadata: *meta
  spec:
    scaleTargetRef: *target
    maxReplicas: 3
    behavior: {scaleUp: *scaling, scaleDown: *scaling}
    metrics:
    - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 50}}}
    - {type: ContainerResource, containerResource: {name: cpu, container: main, target: {type: Utilization, averageUtilization: 50}}}
    - {type: Pods, pods: {metric: {name: load}, target: {type: AverageValue, averageValue: "1"}}}
    - {type: Object, object: {describedObject: *target, metric: {name: load}, target: {type: Value, value: "1"}}}
    - {type: External, external: {metric: {name: load}, target: {type: Value, value: "1"}}}
- {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: *meta, spec: {selector: *selector}}

- {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: *meta, roleRef: *roleRef, subjects: *subjects}
- {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: *meta, roleRef: *roleRef, subjects: *subjects}
- {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: *meta, aggregationRule: {clusterRoleSelectors: [*selector]}}
