image: {tga: a}
---
service: {prot: 1}
---
imgae: {tag: a}
---
image: {tag: [a]}
