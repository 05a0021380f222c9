# The roles of repair-status as they were released, before it was withdrawn.
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: upgradebot-fix-repair-status}
rules:
  - apiGroups: ["config.openshift.io"]
    resources: ["clusterversions"]
    resourceNames: ["version"]
    verbs: ["get"]
  - apiGroups: ["operator.openshift.io"]
    resources: ["etcds"]
    resourceNames: ["cluster"]
    verbs: ["get"]
  - apiGroups: ["operator.openshift.io"]
    resources: ["etcds/status"]
    resourceNames: ["cluster"]
    verbs: ["patch"]
  - apiGroups: ["operator.openshift.io"]
    resources: ["kubeapiservers"]
    resourceNames: ["cluster"]
    verbs: ["get"]
  - apiGroups: ["operator.openshift.io"]
    resources: ["kubeapiservers/status"]
    resourceNames: ["cluster"]
    verbs: ["patch"]
  - apiGroups: ["operator.openshift.io"]
    resources: ["kubecontrollermanagers"]
    resourceNames: ["cluster"]
    verbs: ["get"]
  - apiGroups: ["operator.openshift.io"]
    resources: ["kubecontrollermanagers/status"]
    resourceNames: ["cluster"]
    verbs: ["patch"]
  - apiGroups: ["operator.openshift.io"]
    resources: ["kubeschedulers"]
    resourceNames: ["cluster"]
    verbs: ["get"]
  - apiGroups: ["operator.openshift.io"]
    resources: ["kubeschedulers/status"]
    resourceNames: ["cluster"]
    verbs: ["patch"]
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
rules:
  - apiGroups: [""]
    resources: ["events"]
    verbs: ["create"]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: upgradebot-fix-repair-status, namespace: default}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: upgradebot-fix-repair-status-in-default}
subjects: [{kind: ServiceAccount, name: upgradebot-fixer, namespace: upgradebot}]
