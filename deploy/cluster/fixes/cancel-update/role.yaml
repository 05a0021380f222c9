# Generated from the playbooks by `make generate`. DO NOT EDIT.
# Clears `spec.desiredUpdate` of the ClusterVersion, apart from its `acceptRisks`, if that release
# was never accepted. Withheld while the release is being loaded, and in a hosted cluster.
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: upgradebot-fix-cancel-update}
rules:
  - apiGroups: ["config.openshift.io"]
    resources: ["clusterversions"]
    resourceNames: ["version"]
    verbs: ["get"]
  - apiGroups: ["config.openshift.io"]
    resources: ["clusterversions"]
    resourceNames: ["version"]
    verbs: ["patch"]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: upgradebot-fix-cancel-update}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: upgradebot-fix-cancel-update}
subjects: [{kind: ServiceAccount, name: upgradebot-fixer, namespace: upgradebot}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: upgradebot-fix-cancel-update-in-default}
rules:
  - apiGroups: [""]
    resources: ["events"]
    verbs: ["create"]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: upgradebot-fix-cancel-update, namespace: default}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: upgradebot-fix-cancel-update-in-default}
subjects: [{kind: ServiceAccount, name: upgradebot-fixer, namespace: upgradebot}]
