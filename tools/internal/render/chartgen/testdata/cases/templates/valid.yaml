image: {tag: 2, digest: x, registry: y}
service: {nodePort: 1, port: http}
side-car: {name: a}
---
pod: {other: 1, dns: {options: [a]}}
hosts: [a]
---
image: null
service: {port: null}
pod: {dns: null}
---
{type: b, helm: {weft: 2}, appProtocol: {name: b}, a: {b: {c: 2}}, aB: {c: 3}}
