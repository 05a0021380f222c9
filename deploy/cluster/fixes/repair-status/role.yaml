# Generated from the playbooks by `make generate`. DO NOT EDIT.
# These roles grant nothing. repair-status is withdrawn: the operator undoes it within a second, and
# it can start a reinstall of a healthy etcd member. Do not finish it by hand: the operator adds
# missing entries back by itself. Use lift-status-rule instead.
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: upgradebot-fix-repair-status}
rules: []
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: upgradebot-fix-repair-status}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: upgradebot-fix-repair-status}
subjects: [{kind: ServiceAccount, name: upgradebot-fixer, namespace: upgradebot}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: upgradebot-fix-repair-status-in-default}
rules: []
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: upgradebot-fix-repair-status, namespace: default}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: upgradebot-fix-repair-status-in-default}
subjects: [{kind: ServiceAccount, name: upgradebot-fixer, namespace: upgradebot}]
