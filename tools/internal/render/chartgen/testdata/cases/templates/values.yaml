# -- Holds """ and ${x} and \(y) */ \
image:
  repository: app
  tag: v1
  # digest: sha256
pod:
  dns: {policy: Default}
service: {port: 80}
hosts: ""
"a`b": 1
"${x}": 1
type: a
undeclared: a
String: a
helm: {weft: 1}
appProtocol: {name: a}
a: {b: {c: 1}}
aB: {c: 1}
