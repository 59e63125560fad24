_aws = "ec2.aws.example.org/v1beta1"

# A part of the resource with a name in the composition.
_composed = lambda name: str, kind: str, fields: {str:} -> {str:} {
    {apiVersion = _aws, kind = kind, metadata.annotations = {"crossplane.io/composition-resource-name" = name}} | fields
}

_test = lambda name: str, fields: {str:} -> {str:} {
    {
        apiVersion = "meta.dev.upbound.io/v1alpha1"
        kind = "CompositionTest"
        metadata.name = name
        spec = {compositionPath = "composition.k", xrdPath = "xrd.k", xrPath = "../xr.yaml"} | fields
    }
}

_readyVPC = _composed("vpc", "VPC", {
    status = {atProvider.id = "vpc-1", conditions = [{type = "Ready", status = "True"}]}
})

items = [
    _test("starts-with-the-vpc", {assertResources = [
        _composed("vpc", "VPC", {
            spec.forProvider = {region = "eu-west-1", cidrBlock = "10.0.0.0/16"}
        })
    ]})
    _test("subnets-follow-the-vpc", {
        observedResources = [_readyVPC]
        assertResources = [
            _composed("subnet-a", "Subnet", {
                spec.forProvider = {availabilityZone = "eu-west-1a", mapPublicIpOnLaunch = True}
            })
            _composed("subnet-b", "Subnet", {
                spec.forProvider = {availabilityZone = "eu-west-1b", mapPublicIpOnLaunch = False}
            })
            _composed("gateway", "InternetGateway", {})
            {apiVersion = "platform.example.org/v1alpha1", kind = "Network", status = {vpcId = "vpc-1", readySubnets = 0}}
        ]
    })
]
