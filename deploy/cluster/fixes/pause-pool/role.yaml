# Generated from the playbooks by `make generate`. DO NOT EDIT.
# Sets `spec.paused` to true on a MachineConfigPool, where pods fail on the updated nodes and run
# well on the pool's others. Never for a pool with an etcd member. A node that was already told to
# update still finishes.
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: upgradebot-fix-pause-pool}
rules:
  - apiGroups: ["config.openshift.io"]
    resources: ["clusterversions"]
    resourceNames: ["version"]
    verbs: ["get"]
  - apiGroups: ["machineconfiguration.openshift.io"]
    resources: ["machineconfigpools"]
    verbs: ["get", "patch"]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: upgradebot-fix-pause-pool}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: upgradebot-fix-pause-pool}
subjects: [{kind: ServiceAccount, name: upgradebot-fixer, namespace: upgradebot}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: upgradebot-fix-pause-pool-in-default}
rules:
  - apiGroups: [""]
    resources: ["events"]
    verbs: ["create"]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: upgradebot-fix-pause-pool, namespace: default}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: upgradebot-fix-pause-pool-in-default}
subjects: [{kind: ServiceAccount, name: upgradebot-fixer, namespace: upgradebot}]
