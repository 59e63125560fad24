"""The least that every Kubernetes object has."""

schema ManifestMetadata:
    """An object's metadata. It takes other keys too."""
    name?: str
    namespace?: str
    generateName?: str
    labels?: {str:str}
    annotations?: {str:str}
    [...str]: any

schema Manifest:
    """A Kubernetes object of any kind."""
    apiVersion: str
    kind: str
    metadata: ManifestMetadata
    [...str]: any
