apiVersion: example.org/v1
kind: Corner
metadata: {name: null-item}
spec: {modes: [null]}
---
apiVersion: example.org/v1
kind: Corner
metadata: {name: null-value}
spec: {modesByName: {a: null}}
---
apiVersion: example.org/v1
kind: Corner
metadata: {name: renamed}
spec: {open: {"a`b": 0, other: 2}}
