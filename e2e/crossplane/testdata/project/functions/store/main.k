import crossplane
import models.org.example.v1

_xr = v1.Store {**option("params").oxr}
_claim = {apiVersion = "v1", kind = "PersistentVolumeClaim", spec = {accessModes = ["ReadWriteOnce"], resources.requests.storage = _xr.spec.size}}

items = [
    crossplane.resource("data", _claim)
    crossplane.resource("backup", _claim, after=["data"])
]
