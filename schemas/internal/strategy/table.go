package strategy

import (
	"context"
	"sync"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/kube-aggregator/pkg/registry/apiservice"
	"k8s.io/kubernetes/pkg/registry/admissionregistration/mutatingadmissionpolicy"
	"k8s.io/kubernetes/pkg/registry/admissionregistration/mutatingadmissionpolicybinding"
	"k8s.io/kubernetes/pkg/registry/admissionregistration/mutatingwebhookconfiguration"
	"k8s.io/kubernetes/pkg/registry/admissionregistration/validatingadmissionpolicy"
	"k8s.io/kubernetes/pkg/registry/admissionregistration/validatingadmissionpolicybinding"
	"k8s.io/kubernetes/pkg/registry/admissionregistration/validatingwebhookconfiguration"
	"k8s.io/kubernetes/pkg/registry/apps/controllerrevision"
	"k8s.io/kubernetes/pkg/registry/apps/daemonset"
	"k8s.io/kubernetes/pkg/registry/apps/deployment"
	"k8s.io/kubernetes/pkg/registry/apps/replicaset"
	"k8s.io/kubernetes/pkg/registry/apps/statefulset"
	"k8s.io/kubernetes/pkg/registry/autoscaling/horizontalpodautoscaler"
	"k8s.io/kubernetes/pkg/registry/batch/cronjob"
	"k8s.io/kubernetes/pkg/registry/batch/job"
	"k8s.io/kubernetes/pkg/registry/certificates/certificates"
	"k8s.io/kubernetes/pkg/registry/certificates/clustertrustbundle"
	"k8s.io/kubernetes/pkg/registry/certificates/podcertificaterequest"
	"k8s.io/kubernetes/pkg/registry/coordination/lease"
	"k8s.io/kubernetes/pkg/registry/core/configmap"
	"k8s.io/kubernetes/pkg/registry/core/endpoint"
	"k8s.io/kubernetes/pkg/registry/core/event"
	"k8s.io/kubernetes/pkg/registry/core/limitrange"
	"k8s.io/kubernetes/pkg/registry/core/namespace"
	"k8s.io/kubernetes/pkg/registry/core/node"
	"k8s.io/kubernetes/pkg/registry/core/persistentvolume"
	"k8s.io/kubernetes/pkg/registry/core/persistentvolumeclaim"
	"k8s.io/kubernetes/pkg/registry/core/pod"
	"k8s.io/kubernetes/pkg/registry/core/podtemplate"
	"k8s.io/kubernetes/pkg/registry/core/replicationcontroller"
	"k8s.io/kubernetes/pkg/registry/core/resourcequota"
	"k8s.io/kubernetes/pkg/registry/core/secret"
	"k8s.io/kubernetes/pkg/registry/core/service"
	"k8s.io/kubernetes/pkg/registry/core/serviceaccount"
	"k8s.io/kubernetes/pkg/registry/discovery/endpointslice"
	"k8s.io/kubernetes/pkg/registry/flowcontrol/flowschema"
	"k8s.io/kubernetes/pkg/registry/flowcontrol/prioritylevelconfiguration"
	"k8s.io/kubernetes/pkg/registry/networking/ingress"
	"k8s.io/kubernetes/pkg/registry/networking/ingressclass"
	"k8s.io/kubernetes/pkg/registry/networking/ipaddress"
	"k8s.io/kubernetes/pkg/registry/networking/networkpolicy"
	"k8s.io/kubernetes/pkg/registry/networking/servicecidr"
	"k8s.io/kubernetes/pkg/registry/node/runtimeclass"
	"k8s.io/kubernetes/pkg/registry/policy/poddisruptionbudget"
	"k8s.io/kubernetes/pkg/registry/rbac/clusterrole"
	"k8s.io/kubernetes/pkg/registry/rbac/clusterrolebinding"
	"k8s.io/kubernetes/pkg/registry/rbac/role"
	"k8s.io/kubernetes/pkg/registry/rbac/rolebinding"
	"k8s.io/kubernetes/pkg/registry/resource/deviceclass"
	"k8s.io/kubernetes/pkg/registry/resource/devicetaintrule"
	"k8s.io/kubernetes/pkg/registry/resource/resourceclaim"
	"k8s.io/kubernetes/pkg/registry/resource/resourceclaimtemplate"
	"k8s.io/kubernetes/pkg/registry/resource/resourceslice"
	"k8s.io/kubernetes/pkg/registry/scheduling/priorityclass"
	"k8s.io/kubernetes/pkg/registry/storage/csidriver"
	"k8s.io/kubernetes/pkg/registry/storage/csinode"
	"k8s.io/kubernetes/pkg/registry/storage/csistoragecapacity"
	"k8s.io/kubernetes/pkg/registry/storage/storageclass"
	"k8s.io/kubernetes/pkg/registry/storage/volumeattachment"
	"k8s.io/kubernetes/pkg/registry/storage/volumeattributesclass"
	"k8s.io/kubernetes/pkg/registry/storagemigration/storagemigration"
)

// A strategy is the server's rules for a kind that it stores.
type strategy interface {
	rest.RESTCreateUpdateStrategy
	WarningsOnUpdate(ctx context.Context, obj, old runtime.Object) []string
}

// strategies has the stored kinds that a supported version serves by default, by KIND.GROUP, but for CRDs.
// Without an authorizer, a strategy asks nothing of the requesting user.
var strategies = sync.OnceValue(func() map[string]strategy {
	return map[string]strategy{
		"ConfigMap":             configmap.Strategy,
		"Endpoints":             endpoint.Strategy,
		"Event":                 event.Strategy,
		"LimitRange":            limitrange.Strategy,
		"Namespace":             namespace.Strategy,
		"Node":                  node.Strategy,
		"PersistentVolume":      persistentvolume.Strategy,
		"PersistentVolumeClaim": persistentvolumeclaim.Strategy,
		"Pod":                   pod.Strategy,
		"PodTemplate":           podtemplate.Strategy,
		"ReplicationController": replicationcontroller.Strategy,
		"ResourceQuota":         resourcequota.Strategy,
		"Secret":                secret.Strategy,
		"Service":               service.Strategy,
		"ServiceAccount":        serviceaccount.Strategy,
		"MutatingAdmissionPolicy.admissionregistration.k8s.io":          mutatingadmissionpolicy.NewStrategy(nil, nil),
		"MutatingAdmissionPolicyBinding.admissionregistration.k8s.io":   mutatingadmissionpolicybinding.NewStrategy(nil, nil, anyResource),
		"MutatingWebhookConfiguration.admissionregistration.k8s.io":     mutatingwebhookconfiguration.Strategy,
		"ValidatingAdmissionPolicy.admissionregistration.k8s.io":        validatingadmissionpolicy.NewStrategy(nil, nil),
		"ValidatingAdmissionPolicyBinding.admissionregistration.k8s.io": validatingadmissionpolicybinding.NewStrategy(nil, nil, anyResource),
		"ValidatingWebhookConfiguration.admissionregistration.k8s.io":   validatingwebhookconfiguration.Strategy,
		"APIService.apiregistration.k8s.io":                             apiservice.NewStrategy(Scheme()),
		"ControllerRevision.apps":                                       controllerrevision.Strategy,
		"DaemonSet.apps":                                                daemonset.Strategy,
		"Deployment.apps":                                               deployment.Strategy,
		"ReplicaSet.apps":                                               replicaset.Strategy,
		"StatefulSet.apps":                                              statefulset.Strategy,
		"HorizontalPodAutoscaler.autoscaling":                           horizontalpodautoscaler.Strategy,
		"CronJob.batch":                                                 cronjob.Strategy,
		"Job.batch":                                                     job.Strategy,
		"CertificateSigningRequest.certificates.k8s.io":                 certificates.Strategy,
		"ClusterTrustBundle.certificates.k8s.io":                        clustertrustbundle.Strategy,
		"PodCertificateRequest.certificates.k8s.io":                     podcertificaterequest.NewStrategy(),
		"Lease.coordination.k8s.io":                                     lease.Strategy,
		"EndpointSlice.discovery.k8s.io":                                endpointslice.Strategy,
		"Event.events.k8s.io":                                           event.Strategy,
		"FlowSchema.flowcontrol.apiserver.k8s.io":                       flowschema.Strategy,
		"PriorityLevelConfiguration.flowcontrol.apiserver.k8s.io":       prioritylevelconfiguration.Strategy,
		"IPAddress.networking.k8s.io":                                   ipaddress.Strategy,
		"Ingress.networking.k8s.io":                                     ingress.Strategy,
		"IngressClass.networking.k8s.io":                                ingressclass.Strategy,
		"NetworkPolicy.networking.k8s.io":                               networkpolicy.Strategy,
		"ServiceCIDR.networking.k8s.io":                                 servicecidr.Strategy,
		"RuntimeClass.node.k8s.io":                                      runtimeclass.Strategy,
		"PodDisruptionBudget.policy":                                    poddisruptionbudget.Strategy,
		"ClusterRole.rbac.authorization.k8s.io":                         clusterrole.Strategy,
		"ClusterRoleBinding.rbac.authorization.k8s.io":                  clusterrolebinding.Strategy,
		"Role.rbac.authorization.k8s.io":                                role.Strategy,
		"RoleBinding.rbac.authorization.k8s.io":                         rolebinding.Strategy,
		"DeviceClass.resource.k8s.io":                                   deviceclass.Strategy,
		"DeviceTaintRule.resource.k8s.io":                               devicetaintrule.Strategy,
		"ResourceClaim.resource.k8s.io":                                 resourceclaim.NewStrategy(adminNamespaces{}, nil),
		"ResourceClaimTemplate.resource.k8s.io":                         resourceclaimtemplate.NewStrategy(adminNamespaces{}),
		"ResourceSlice.resource.k8s.io":                                 resourceslice.Strategy,
		"PriorityClass.scheduling.k8s.io":                               priorityclass.Strategy,
		"CSIDriver.storage.k8s.io":                                      csidriver.Strategy,
		"CSINode.storage.k8s.io":                                        csinode.Strategy,
		"CSIStorageCapacity.storage.k8s.io":                             csistoragecapacity.Strategy,
		"StorageClass.storage.k8s.io":                                   storageclass.Strategy,
		"VolumeAttachment.storage.k8s.io":                               volumeattachment.Strategy,
		"VolumeAttributesClass.storage.k8s.io":                          volumeattributesclass.Strategy,
		"StorageVersionMigration.storagemigration.k8s.io":               storagemigration.Strategy,
	}
})
