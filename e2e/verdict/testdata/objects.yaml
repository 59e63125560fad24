# Model-written objects of every built-in kind. Each is valid on the servers that have its kind.
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {app: web}, annotations: {note: "yes"}}
spec:
  replicas: 2
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 1}}
  selector: {matchLabels: {app: web}, matchExpressions: [{key: app, operator: Exists}]}
  template:
    metadata: {labels: {app: web}}
    spec:
      serviceAccountName: web
      imagePullSecrets: [{name: pull}]
      hostAliases: [{ip: 10.0.0.1, hostnames: [db]}]
      dnsConfig: {options: [{name: ndots, value: "2"}]}
      readinessGates: [{conditionType: example.org/ready}]
      securityContext: {runAsUser: 1000, seccompProfile: {type: RuntimeDefault}, sysctls: [{name: net.core.somaxconn, value: "1024"}]}
      tolerations: [{key: spot, operator: Exists, effect: NoSchedule}]
      topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule}]
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: gpu, operator: Exists}]}]}
          preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: ssd, operator: Exists}]}}]
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, podAffinityTerm: {topologyKey: zone, labelSelector: {matchLabels: {app: web}}}}]
      initContainers: [{name: setup, image: busybox, command: [sh]}]
      containers:
        - name: web
          image: nginx
          imagePullPolicy: IfNotPresent
          ports: [{name: http, containerPort: 80, protocol: TCP}]
          resources: {requests: {cpu: 0.5, memory: 64Mi}, limits: {cpu: 1}}
          env:
            - {name: A, value: "1"}
            - {name: B, valueFrom: {secretKeyRef: {name: s, key: k}}}
            - {name: C, valueFrom: {configMapKeyRef: {name: c, key: k}}}
            - {name: D, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: E, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: 1m}}}
          envFrom: [{secretRef: {name: s}}, {configMapRef: {name: c}}]
          livenessProbe: {httpGet: {path: /, port: http, httpHeaders: [{name: X-A, value: b}]}, periodSeconds: 5}
          readinessProbe: {tcpSocket: {port: 80}}
          startupProbe: {grpc: {port: 9000}}
          lifecycle: {preStop: {sleep: {seconds: 5}}, postStart: {exec: {command: ["true"]}}}
          volumeMounts: [{name: scratch, mountPath: /tmp, readOnly: false}]
      volumes:
        - {name: scratch, emptyDir: {sizeLimit: 1Gi}}
        - {name: config, configMap: {name: c, items: [{key: k, path: p}]}}
        - {name: secret, secret: {secretName: s, defaultMode: 256}}
        - {name: claim, persistentVolumeClaim: {claimName: data}}
        - {name: host, hostPath: {path: /var, type: Directory}}
        - {name: nfs, nfs: {server: nas, path: /x}}
        - {name: san, iscsi: {targetPortal: 10.0.0.1, iqn: "iqn.2001-04.org.example:disk", lun: 1}}
        - {name: csi, csi: {driver: example.org}}
        - {name: all, projected: {sources: [{serviceAccountToken: {path: token}}, {secret: {name: s}}, {configMap: {name: c}}]}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  serviceName: db
  selector: {matchLabels: {app: db}}
  template: {metadata: {labels: {app: db}}, spec: {containers: [{name: db, image: postgres}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
status: {replicas: 0, availableReplicas: 0}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  selector: {matchLabels: {app: agent}}
  template: {metadata: {labels: {app: agent}}, spec: {containers: [{name: agent, image: agent}]}}
status: {currentNumberScheduled: 0, numberReady: 0}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: backup}
spec:
  schedule: "0 * * * *"
  concurrencyPolicy: Forbid
  jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: backup, image: backup}]}}}}
---
apiVersion: batch/v1
kind: Job
metadata: {generateName: migrate-}
spec:
  podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}, {action: FailJob, onExitCodes: {operator: In, values: [2]}}]}
  template: {spec: {restartPolicy: Never, containers: [{name: migrate, image: migrate}]}}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec: {selector: {app: web}, sessionAffinity: None, ports: [{port: 80, targetPort: http}]}
---
apiVersion: v1
kind: Service
metadata: {name: outside}
spec: {type: ExternalName, externalName: example.org}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {a: "1"}
binaryData: {b: aGk=, empty: ""}
immutable: true
---
apiVersion: v1
kind: Secret
metadata: {name: token}
type: Opaque
data: {a: aGk=}
stringData: {b: hi}
---
apiVersion: v1
kind: Namespace
metadata: {name: shop}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: web}
automountServiceAccountToken: false
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {accessModes: [ReadWriteOnce], volumeMode: Filesystem, resources: {requests: {storage: 1Gi}}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: disk}
spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, csi: {driver: example.org, volumeHandle: a}}
---
apiVersion: v1
kind: LimitRange
metadata: {name: limits}
spec: {limits: [{type: Container, default: {cpu: 100m}}]}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: quota}
spec: {hard: {pods: 10}, scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: Exists}]}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: web}
spec:
  tls: [{secretName: tls, hosts: [example.org]}]
  rules: [{host: example.org, http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}}]
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: {name: edge}
spec: {controller: example.org/edge}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: web}
spec:
  podSelector: {}
  policyTypes: [Ingress]
  ingress: [{from: [{ipBlock: {cidr: 10.0.0.0/8}}], ports: [{port: 80}]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: "system:reader"}
rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: readers}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
subjects: [{kind: Group, name: readers}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  maxReplicas: 3
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}]
  behavior: {scaleDown: {policies: [{type: Pods, value: 1, periodSeconds: 60}]}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web}
spec: {minAvailable: 50%, selector: {matchLabels: {app: web}}}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: high}
value: 100
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: fast}
provisioner: example.org/disk
reclaimPolicy: Retain
parameters: {tier: ssd}
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: example.org}
spec: {attachRequired: false, tokenRequests: [{audience: vault}]}
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: web}
addressType: IPv4
endpoints: [{addresses: [10.0.0.1]}]
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata: {name: leader}
spec: {holderIdentity: a, renewTime: "2024-01-02T03:04:05.000000Z"}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: policy}
webhooks:
  - name: policy.example.org
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    clientConfig: {service: {name: policy, namespace: default}, caBundle: ""}
    rules: [{apiGroups: [example.org], apiVersions: [v1], operations: [CREATE], resources: [carts]}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: policy}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [example.org], apiVersions: [v1], operations: [CREATE], resources: [carts]}]}
  validations: [{expression: "true"}]
---
apiVersion: v1
kind: Pod
metadata: {name: web, labels: {app: web}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: u1, controller: true}]}
spec:
  activeDeadlineSeconds: 600
  schedulingGates: [{name: example.org/wait}]
  nodeSelector: {disk: ssd}
  hostname: web
  subdomain: pods
  dnsConfig: {nameservers: [192.0.2.53], searches: [example.org]}
  resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
  initContainers: [{name: proxy, image: proxy, restartPolicy: Always, readinessProbe: {exec: {command: [ok]}}}]
  containers:
    - name: web
      image: nginx
      ports: [{containerPort: 80, hostPort: 8080}]
      resources: {limits: {memory: 1Gi, example.org/dongle: 1, hugepages-2Mi: 2Mi}, claims: [{name: gpu}]}
      securityContext: {privileged: true, runAsGroup: 3000, capabilities: {add: [NET_ADMIN]}, appArmorProfile: {type: Localhost, localhostProfile: web}}
      volumeMounts: [{name: facts, mountPath: /facts, subPath: a, mountPropagation: Bidirectional}]
      volumeDevices: [{name: raw, devicePath: /dev/raw}]
  volumes:
    - {name: facts, downwardAPI: {items: [{path: labels, fieldRef: {fieldPath: metadata.labels}}]}}
    - {name: raw, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], volumeMode: Block, resources: {requests: {storage: 1Gi}}}}}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: shards}
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 2
  backoffLimitPerIndex: 1
  successPolicy: {rules: [{succeededIndexes: "0-1"}]}
  template: {spec: {restartPolicy: Never, containers: [{name: shard, image: shard}]}}
---
apiVersion: v1
kind: Service
metadata: {name: edge}
spec:
  type: LoadBalancer
  externalTrafficPolicy: Local
  ipFamilyPolicy: PreferDualStack
  ipFamilies: [IPv4, IPv6]
  loadBalancerSourceRanges: [192.0.2.0/24]
  sessionAffinity: ClientIP
  selector: {app: web}
  ports: [{name: http, port: 80, nodePort: 30080}, {name: dns, port: 53, protocol: UDP}]
---
apiVersion: v1
kind: Service
metadata: {name: db}
spec: {clusterIP: None, selector: {app: db}}
---
apiVersion: v1
kind: Service
metadata: {name: fixed}
spec: {type: NodePort, clusterIP: 10.0.0.80, externalIPs: [192.0.2.80], ports: [{port: 80}]}
---
apiVersion: v1
kind: Secret
metadata: {name: pull}
type: kubernetes.io/dockerconfigjson
stringData: {.dockerconfigjson: "{}"}
---
apiVersion: v1
kind: Namespace
metadata: {name: safe, labels: {pod-security.kubernetes.io/enforce: baseline, pod-security.kubernetes.io/enforce-version: v1.31}}
---
apiVersion: v1
kind: PodTemplate
metadata: {name: web}
template: {spec: {containers: [{name: web, image: nginx}]}}
---
apiVersion: v1
kind: ReplicationController
metadata: {name: web}
spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: nginx}]}}}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: nginx}]}}
---
apiVersion: apps/v1
kind: ControllerRevision
metadata: {name: db-1}
revision: 1
data: {spec: {}}
---
apiVersion: v1
kind: Endpoints
metadata: {name: web}
subsets: [{addresses: [{ip: 10.1.0.1, hostname: a}], ports: [{name: http, port: 80}]}]
---
apiVersion: v1
kind: Event
metadata: {name: web.1}
involvedObject: {kind: Pod, name: web, namespace: default}
reason: Started
type: Normal
---
apiVersion: events.k8s.io/v1
kind: Event
metadata: {name: web.2}
regarding: {kind: Pod, name: web, namespace: default}
eventTime: "2024-01-02T03:04:05.000000Z"
action: Start
reason: Started
type: Normal
reportingController: example.org/agent
reportingInstance: a
---
apiVersion: v1
kind: Node
metadata: {name: worker}
spec: {podCIDRs: [10.1.0.0/24], taints: [{key: spot, value: "yes", effect: NoSchedule}]}
---
apiVersion: v1
kind: Binding
metadata: {name: unbound}
target: {kind: Node, name: worker}
---
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: {name: db}
spec: {minReplicas: 2, maxReplicas: 3, targetCPUUtilizationPercentage: 80, scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: db}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: health}
aggregationRule: {clusterRoleSelectors: [{matchLabels: {example.org/health: "true"}}]}
rules: [{nonResourceURLs: [/healthz], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: web}
roleRef: {kind: Role, name: web}
subjects: [{kind: ServiceAccount, name: web}]
---
apiVersion: networking.k8s.io/v1
kind: IPAddress
metadata: {name: 192.0.2.7}
spec: {parentRef: {group: example.org, resource: carts, namespace: default, name: main}}
---
apiVersion: networking.k8s.io/v1
kind: ServiceCIDR
metadata: {name: more}
spec: {cidrs: [10.9.0.0/24]}
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: sandbox}
handler: runsc
overhead: {podFixed: {cpu: 100m}}
scheduling: {nodeSelector: {sandbox: "true"}, tolerations: [{key: sandbox, operator: Exists}]}
---
apiVersion: storage.k8s.io/v1
kind: CSINode
metadata: {name: worker}
spec: {drivers: [{name: example.org, nodeID: w1, topologyKeys: [example.org/zone], allocatable: {count: 8}}]}
---
apiVersion: storage.k8s.io/v1
kind: CSIStorageCapacity
metadata: {name: fast}
storageClassName: fast
capacity: 1Ti
nodeTopology: {matchLabels: {zone: a}}
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttachment
metadata: {name: disk}
spec: {attacher: example.org, nodeName: worker, source: {persistentVolumeName: disk}}
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttributesClass
metadata: {name: gold}
driverName: example.org
parameters: {iops: "3000"}
---
apiVersion: storagemigration.k8s.io/v1
kind: StorageVersionMigration
metadata: {name: carts}
spec: {resource: {group: example.org, resource: carts}}
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: gpu}
spec: {selectors: [{cel: {expression: device.driver == "example.org"}}], config: [{opaque: {driver: example.org, parameters: {mode: fast}}}]}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: gpu}
spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu, count: 2}}], constraints: [{requests: [gpu], matchAttribute: example.org/model}]}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: gpu}
spec: {metadata: {labels: {app: web}}, spec: {devices: {requests: [{name: gpu, firstAvailable: [{name: big, deviceClassName: gpu}]}]}}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: worker}
spec:
  driver: example.org
  nodeName: worker
  pool: {name: worker, generation: 1, resourceSliceCount: 1}
  devices: [{name: gpu-0, attributes: {model: {string: a}, firmware: {version: 1.2.3}}, capacity: {memory: {value: 8Gi}}}]
---
apiVersion: resource.k8s.io/v1
kind: DeviceTaintRule
metadata: {name: broken}
spec: {deviceSelector: {driver: example.org, device: gpu-0}, taint: {key: example.org/broken, effect: NoSchedule}}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata: {name: batch}
spec: {type: Limited, limited: {nominalConcurrencyShares: 5, limitResponse: {type: Queue, queuing: {queues: 8, handSize: 2}}}}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata: {name: batch}
spec:
  priorityLevelConfiguration: {name: batch}
  distinguisherMethod: {type: ByUser}
  rules: [{subjects: [{kind: User, user: {name: batch}}], resourceRules: [{verbs: [list], apiGroups: [""], resources: [pods], namespaces: ["*"]}]}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: inject}
webhooks:
  - name: inject.example.org
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 5
    clientConfig: {service: {name: inject, namespace: default, path: /inject, port: 8443}}
    matchConditions: [{name: named, expression: has(object.metadata.name)}]
    objectSelector: {matchLabels: {inject: "true"}}
    rules: [{apiGroups: [example.org], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [carts, carts/status]}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: policy}
spec: {policyName: policy, validationActions: [Deny, Audit], paramRef: {name: limits, parameterNotFoundAction: Allow}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicy
metadata: {name: label}
spec:
  failurePolicy: Fail
  reinvocationPolicy: Never
  paramKind: {apiVersion: v1, kind: ConfigMap}
  matchConstraints: {resourceRules: [{apiGroups: [example.org], apiVersions: [v1], operations: [CREATE], resources: [carts]}]}
  variables: [{name: team, expression: params.data.team}]
  mutations: [{patchType: ApplyConfiguration, applyConfiguration: {expression: 'Object{metadata: Object.metadata{labels: {"team": variables.team}}}'}}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicyBinding
metadata: {name: label}
spec: {policyName: label, paramRef: {selector: {}, parameterNotFoundAction: Deny}, matchResources: {namespaceSelector: {matchLabels: {team: shop}}}}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.example.org}
spec: {group: example.org, version: v1, groupPriorityMinimum: 100, versionPriority: 10, service: {name: absent, namespace: default}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: carts.shop.example.org}
spec:
  group: shop.example.org
  scope: Namespaced
  names: {kind: Cart, plural: carts, shortNames: [ct]}
  versions:
    - name: v1
      served: true
      storage: true
      additionalPrinterColumns: [{name: Size, type: integer, jsonPath: .size}]
      schema: {openAPIV3Schema: {type: object, properties: {size: {type: integer, minimum: 1, default: 1}}}}
---
apiVersion: authentication.k8s.io/v1
kind: TokenReview
spec: {token: none, audiences: [web]}
---
apiVersion: authentication.k8s.io/v1
kind: SelfSubjectReview
metadata: {}
---
apiVersion: authorization.k8s.io/v1
kind: SubjectAccessReview
spec: {user: web, resourceAttributes: {verb: list, resource: pods, labelSelector: {requirements: [{key: app, operator: Exists}]}}}
---
apiVersion: authorization.k8s.io/v1
kind: LocalSubjectAccessReview
spec: {groups: [readers], resourceAttributes: {verb: get, resource: pods, namespace: default}}
---
apiVersion: authorization.k8s.io/v1
kind: SelfSubjectAccessReview
spec: {nonResourceAttributes: {verb: get, path: /healthz}}
---
apiVersion: authorization.k8s.io/v1
kind: SelfSubjectRulesReview
spec: {namespace: default}
---
apiVersion: certificates.k8s.io/v1
kind: CertificateSigningRequest
metadata: {name: web}
spec:
  signerName: example.org/web
  usages: [client auth]
  expirationSeconds: 3600
  request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlHTk1FRUNBUUF3RGpFTU1Bb0dBMVVFQXd3RGQyVmlNQ293QlFZREsyVndBeUVBV2F6MSsycGtxMEVXakx6SwpxQWZLRkFyTTJQcmUrcUI1U3phV1FXdkVxYTZnQURBRkJnTXJaWEFEUVFDVGx1Sm1peXZERE5PYzh1WVFiWTd3ClRVbVJMSTllUnZGNHNOK21oUDJJK0JZVHhWMWVMTk8raUx4TDJVbC9jbjY3ZjdtejU2a0RUS3RPMWs4dXRpZ0sKLS0tLS1FTkQgQ0VSVElGSUNBVEUgUkVRVUVTVC0tLS0tCg==
---
apiVersion: certificates.k8s.io/v1
kind: PodCertificateRequest
metadata: {name: web}
spec:
  signerName: example.org/web
  podName: web
  podUID: u1
  serviceAccountName: web
  serviceAccountUID: u2
  nodeName: worker
  nodeUID: u3
  stubPKCS10Request: MIGNMEECAQAwDjEMMAoGA1UEAwwDd2ViMCowBQYDK2VwAyEAWaz1+2pkq0EWjLzKqAfKFArM2Pre+qB5SzaWQWvEqa6gADAFBgMrZXADQQCTluJmiyvDDNOc8uYQbY7wTUmRLI9eRvF4sN+mhP2I+BYTxV1eLNO+iLxL2Ul/cn67f7mz56kDTKtO1k8utigK
---
apiVersion: certificates.k8s.io/v1
kind: ClusterTrustBundle
metadata: {name: "example.org:web:roots"}
spec:
  signerName: example.org/web
  trustBundle: |
    -----BEGIN CERTIFICATE-----
    MIIBNDCB56ADAgECAhQvEuk4F9iTSUhgQz/h96MzxkruqTAFBgMrZXAwDzENMAsG
    A1UEAwwEcm9vdDAgFw0yNjEyMzEwOTM4MjlaGA8yMTI2MTIwNzA5MzgyOVowDzEN
    MAsGA1UEAwwEcm9vdDAqMAUGAytlcAMhAFms9ftqZKtBFoy8yqgHyhQKzNj63vqg
    eUs2lkFrxKmuo1MwUTAdBgNVHQ4EFgQUhe0Th8g9AuMr1lDC8hvzVE9N7PkwHwYD
    VR0jBBgwFoAUhe0Th8g9AuMr1lDC8hvzVE9N7PkwDwYDVR0TAQH/BAUwAwEB/zAF
    BgMrZXADQQBIkMHsi0mHFXv76FDWSp1XAJ/rgAnG/jfjaDGWQY4I1CCmZl1hU/QB
    qT0Pnzve57JN1gZ4UDU7H4F46TOqoRYM
    -----END CERTIFICATE-----
