apiVersion: v1
kind: Namespace
metadata:
  name: littletown
  labels:
    pod-security.kubernetes.io/enforce: restricted
