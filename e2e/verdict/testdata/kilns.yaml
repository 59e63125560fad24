{apiVersion: pottery.example.org/v1, kind: Kiln, metadata: {name: plain}, spec: {fuel: gas}}
---
{apiVersion: pottery.example.org/v1, kind: Kiln, metadata: {name: unfuelled}, spec: {heat: 800}}
---
{apiVersion: pottery.example.org/v2, kind: Kiln, metadata: {name: hot}, spec: {fuel: gas, heat: 1200}}
---
{apiVersion: pottery.example.org/v2, kind: Kiln, metadata: {name: full}, spec: {fuel: gas, shelves: [{name: low}, {name: mid}]}}
---
{apiVersion: pottery.example.org/v1, kind: Kiln, metadata: {name: topped}, spec: {fuel: gas, shelves: [{name: low}, {name: top}]}}
