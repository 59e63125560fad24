import crossplane.apis.apiextensions.v2.compositeresourcedefinition as xrd
import crossplane.openapi
import regex

schema Subnet:
    # The letter of the availability zone.
    zone: str
    cidrBlock: str
    public: bool = False

    check:
        regex.match(zone, "^[a-z]$")

schema Spec:
    region: str
    cidrBlock: str = "10.0.0.0/16"
    subnets: [Subnet]

    check:
        1 <= len(subnets) <= 6

schema Status:
    vpcId?: str
    readySubnets?: int

schema Network:
    spec: Spec
    status?: Status

definition = xrd.CompositeResourceDefinition {
    metadata.name = "networks.platform.example.org"
    spec = {
        group = "platform.example.org"
        names = {kind = "Network", plural = "networks"}
        scope = "Namespaced"
        versions = [{
            name = "v1alpha1"
            served = True
            referenceable = True
            $schema.openAPIV3Schema = openapi.of("Network")
        }]
    }
}
