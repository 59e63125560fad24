image: {tga: a}
---
service: {prot: 1}
---
imgae: {tag: a}
---
pod: {dns: {policy: [a]}}
