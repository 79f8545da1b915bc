apiVersion: v2
name: hoist
description: A Kubernetes scheduler whose rules are plugins
type: application
version: 0.2.0
appVersion: 0.2.0
