apiVersion: v2
name: hoist
description: A Kubernetes scheduler whose rules are plugins
type: application
version: 0.1.0
appVersion: 0.1.0
