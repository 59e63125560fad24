apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec:
      containers:
        - name: db
          image: db:1
          imagePullPolicy: IfNotPresent
          ports: [{name: db, containerPort: 5432}]
          readinessProbe: {tcpSocket: {port: db}}
          livenessProbe: {tcpSocket: {port: 5432}}
          resources:
            requests: {cpu: 500m, memory: 64Mi}
            limits: {cpu: 1.5, example.org/gpu: 1}
  volumeClaimTemplates:
    - metadata: {name: plain}
      spec: &claim {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
    - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: typed}, spec: *claim}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "system:db"}
