import k8s.api.apps.v1 as appsv1
import k8s.api.core.v1 as corev1
import k8s.api.rbac.v1 as rbacv1
import k8s.apimachinery.pkg.apis.meta.v1 as metav1

_labels = {app = "db"}
_claim = {accessModes = ["ReadWriteOnce"], resources.requests.storage = "1Gi"}

database = appsv1.StatefulSet {
    metadata = metav1.ObjectMeta {name = "db"}
    spec = appsv1.StatefulSetSpec {
        selector.matchLabels = _labels
        template.metadata.labels = _labels
        template.spec.containers = [corev1.Container {
            name = "db"
            image = "db:1"
            imagePullPolicy = "IfNotPresent"
            ports = [{name = "db", containerPort = 5432}]
            readinessProbe.tcpSocket.port = "db"
            livenessProbe.tcpSocket.port = 5432
            resources.requests = {cpu = "500m", memory = 64Mi}
            resources.limits = {cpu = 1.5, "example.org/gpu" = 1}
        }]
        volumeClaimTemplates = [
            {metadata.name = "plain", spec = _claim}
            corev1.PersistentVolumeClaim {metadata.name = "typed", spec = _claim}
        ]
    }
}
role = rbacv1.ClusterRole {metadata.name = "system:db"}
