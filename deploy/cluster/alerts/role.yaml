# Generated from the playbooks by `make generate`. DO NOT EDIT.
# Opt-in: the firing alerts, through the monitoring Route. The same right lets its holder query
# every metric.
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: upgradebot-alerts}
rules:
  - apiGroups: ["monitoring.coreos.com"]
    resources: ["prometheuses/api"]
    resourceNames: ["k8s"]
    verbs: ["get"]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: upgradebot-alerts, namespace: openshift-monitoring}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: upgradebot-alerts}
subjects: [{kind: ServiceAccount, name: upgradebot, namespace: upgradebot}]
