apiVersion: example.org/v1
kind: Corner
metadata: {name: keys}
spec: {keys: {"<<": a, "=": b, "2001-01-01": c, "\u2028": d, "\x7f": e, "0X1F": "0O7", "1e_3": "0b-1"}, "a\tb": f}
---
apiVersion: example.org/v1
kind: Corner
metadata: {name: numbers}
spec: {ratio: -9223372036854775808, step: 5.0e-324}
---
apiVersion: example.org/v1
kind: Corner
metadata: {name: enums}
spec: {defaulted: {}, modes: [fast], modesByName: {a: slow}}
---
apiVersion: example.org/v1
kind: Corner
metadata: {name: open}
spec: {open: {"a`b": 1, other: 2, len: 1, abs: 1, typeof: 1, regex: 1, weft: 1, code: a, size: 1.5}}
