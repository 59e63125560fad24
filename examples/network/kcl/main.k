import crossplane
import vendored.schemas.aws.ec2.v1beta1.internetgateway
import vendored.schemas.aws.ec2.v1beta1.subnet
import vendored.schemas.aws.ec2.v1beta1.vpc
import vendored.schemas.platform.platform.v1alpha1.network

# With these types the compiler checks each field that is read below.
_readXR: () -> network.Network = crossplane.xr
_observedVPC: (str) -> vpc.VPC = crossplane.observed

_xr = _readXR()
_name = _xr.metadata.name
_region = _xr.spec.region
_tags = {"network" = _name}

_annotations = lambda name: str, after: [str] = [] -> {str:str} {
    crossplane.annotations(name, crossplane.isReady(name), after)
}

_vpc = vpc.VPC {
    metadata = {name = "${_name}-vpc", annotations = _annotations("vpc")}
    spec.forProvider = {
        region = _region
        cidrBlock = _xr.spec.cidrBlock
        enableDnsHostnames = True
        tags = _tags
    }
}

_subnets = [subnet.Subnet {
    metadata = {name = "${_name}-subnet-${s.zone}", annotations = _annotations("subnet-${s.zone}", after=["vpc"])}
    spec.forProvider = {
        region = _region
        availabilityZone = _region + s.zone
        cidrBlock = s.cidrBlock
        mapPublicIpOnLaunch = s.public or False
        vpcIdSelector.matchControllerRef = True
        tags = _tags
    }
} for s in _xr.spec.subnets]

_gateways = [internetgateway.InternetGateway {
    metadata = {name = "${_name}-gateway", annotations = _annotations("gateway", after=["vpc"])}
    spec.forProvider = {region = _region, vpcIdSelector.matchControllerRef = True, tags = _tags}
}] if any s in _xr.spec.subnets {s.public} else []

_total = len(_xr.spec.subnets)
_ready = len([s for s in _xr.spec.subnets if crossplane.isReady("subnet-${s.zone}")])

_status = crossplane.status(network.Network_Status {
    vpcId = _observedVPC("vpc")?.status?.atProvider?.id or Undefined
    readySubnets = _ready
})

_conditions = crossplane.Conditions {conditions = [{
    condition = {
        type = "SubnetsReady"
        status = "True" if _ready == _total else "False"
        reason = "Available" if _ready == _total else "Creating"
        message = "${_ready} of ${_total} subnets are ready"
    }
}]}

items = [_vpc, *_subnets, *_gateways, _status, _conditions]
