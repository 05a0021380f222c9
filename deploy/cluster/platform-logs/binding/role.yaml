# Generated from the playbooks by `make generate`. DO NOT EDIT.
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: upgradebot-platform-logs}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: upgradebot-platform-logs}
subjects: [{kind: ServiceAccount, name: upgradebot, namespace: upgradebot}]
